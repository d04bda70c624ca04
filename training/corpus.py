"""The model-written messages and shops that the weights are fitted on."""

from dataclasses import dataclass
from pathlib import Path

from teranga.domain.cases import Case
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.shop import Shop, ShopFolder

HERE = Path(__file__).parent


@dataclass(frozen=True)
class PracticeShop:
    name: str
    shop: Shop
    cases: list[Case]


def intent_messages() -> list[tuple[str, str]]:
    """Each message with its label, such as "dispute/late"."""
    return [
        (line, f"{path.parent.name}/{path.stem}")
        for path in sorted(HERE.glob("intents/*/*.txt"))
        for line in path.read_text("utf-8").splitlines()
        if line.strip()
    ]


def practice_shops() -> list[PracticeShop]:
    return [
        PracticeShop(
            folder.name,
            ShopFolder(EXAMPLE_SHOP if folder.name == "example" else folder).read(),
            [
                Case.model_validate_json(line)
                for line in (folder / "cases.jsonl").read_text("utf-8").splitlines()
            ],
        )
        for folder in sorted(path.parent for path in HERE.glob("shops/*/cases.jsonl"))
    ]
