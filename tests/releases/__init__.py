"""A stored install from each release, which every later one must open."""

from pathlib import Path

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.zip"))

# Who is in each of them.
CHATTING, DISPUTING, REFUNDED, WAITING = (f"22177000000{n}" for n in range(1, 5))
AGENT, PASSWORD = "awa", "un mot de passe de test"
NAME, SECRET_WORDS = "Ndeye Xalimatou", "zanzibarite"
PHOTO = b"\xff\xd8\xff\xe0 a photo of a broken mortar"
AGENTS_PHONE = "221770000009"
LESSON = "Vous louez des bâches ?", "Oui, à la journée."
FIRST_ID = "wamid.first"
# She has an order, from release 0.2.0 on.
BUYER = "2250700000009"
