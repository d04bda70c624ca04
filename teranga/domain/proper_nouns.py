"""Folded words that are known to name a person, or known not to. Neither list need be whole."""

_PLACES = """
    afrique africa europe amerique america senegal mali guinee bissau gambie gambia mauritanie
    burkina faso niger nigeria benin togo ghana cote ivoire cameroun gabon congo tchad maroc
    france belgique suisse italie espagne canada usa chine china turquie dubai paris
    dakar pikine guediawaye rufisque thies mbour saly kaolack touba mbacke diourbel louga saint
    ziguinchor kolda tambacounda fatick matam kedougou sedhiou kaffrine tivaouane casamance goree
    almadies ngor yoff ouakam mermoz medina plateau parcelles assainies diamniadio keur massar
    abidjan cocody yopougon treichville marcory koumassi adjame abobo bingerville riviera bassam
    bouake yamoussoukro daloa korhogo san pedro bamako sikasso segou kayes mopti conakry kankan
    ouagadougou ouaga bobo dioulasso niamey lome cotonou porto novo parakou accra kumasi lagos
    abuja banjul nouakchott douala yaounde libreville brazzaville kinshasa casablanca nairobi
"""
_BRANDS = """
    wave orange money om free moov mtn momo yas wizall wari djamo visa mastercard paypal western
    union moneygram ria dhl fedex ups ems chronopost colissimo poste yango whatsapp telegram
    facebook instagram tiktok google maps sms pdf gps wifi samsung apple tecno infinix itel huawei
    xiaomi nike adidas wax bazin bogolan kente
"""
_OTHERS = """
    fcfa cfa xof xaf gnf eur usd tva ttc ht vat cni id ok xs xl xxl xxxl am pm
    lundi mardi mercredi jeudi vendredi samedi dimanche monday tuesday wednesday thursday friday
    saturday sunday janvier fevrier mars avril mai juin juillet aout septembre octobre novembre
    decembre january february march april may june july august september october november december
    tabaski korite ramadan magal gamou aid eid noel paques christmas easter french english
    oui non yes no nous vous on je il le la les un une we you the
"""
NOT_PEOPLE = frozenset(f"{_PLACES} {_BRANDS} {_OTHERS}".split())

# For a name that has no capital, or that opens a sentence. None is also a common word.
_PEOPLE = """
    abdou abdoulaye abou aboubacar adama adjoua affoue ahmed aicha aida aissata aissatou akissi
    alassane ali alioune amadou amenan aminata astou awa aya babacar bakary binta bintou boubacar
    cheikh coumba daouda demba djeneba fanta fatima fatim fatimata fatou fatoumata habib hawa
    ibrahim ibrahima idrissa ismael issa kadiatou khadija khady kofi koffi kouadio kouakou kouame
    kouassi kwame lamine maimouna malick mamadou mariam mariama marieme modou mohamed moussa
    moustapha nafi ndeye omar oumar oumou ousmane rokhaya salif samba seydou seynabou sidi
    souleymane yacouba yao youssou youssouf
    anne david emmanuel francois jacques jean jeanne john joseph julie marie mary michel paul
    sarah sophie
    bamba camara cisse coulibaly diaby diagne diakite diallo diarra dieng diop diouf faye fofana
    gueye keita konan konate kone mbaye ndiaye ndour niang ouattara ouedraogo sangare sarr sawadogo
    seck sidibe soro sylla thiam toure traore
"""
PEOPLE = frozenset(_PEOPLE.split())
