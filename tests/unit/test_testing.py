"""`teranga.testing`, used as the manual shows."""

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime

from graphs import Context, build_rag_agent
from teranga.testing import Shop, call
from tests.rig.site import SHOP


def test_a_price_list():
    shop = Shop(SHOP)
    for text in ("je veux 2 louches", "retrait", "oui"):
        shop.say(text)
    assert ([order.total for order in shop.orders], shop.tickets) == ([1700], [])


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_tool_and_a_draft_that_invents():
    @tool
    def points(runtime: ToolRuntime[Context]) -> str:
        """Her points."""
        return f"{runtime.context.metadata['points']} points"

    shop = Shop(SHOP, tools=[points], script=[call("points")])
    assert shop.say("Mes points ?", metadata={"points": 340}).text == "340 points"
    assert Shop(SHOP, script=["C'est 999 F."] * 2).say("Et la gravure ?").outcome == "escalated"


def test_a_langchain_retriever(library):
    class Own(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document("Oui, le samedi.", metadata={"source": "wiki"})]

    reply = Shop(SHOP, retriever=Own()).say("Vous faites des gravures ?")
    assert (reply.text, reply.sources) == ("Oui, le samedi.", ["wiki"])
    assert (
        build_rag_agent(Own(), library=library).invoke({"query": "gravures ?"})["answer"]
        == reply.text
    )
