from graphs import build_rag_agent

START = {"logs": [], "documents": [], "answer": ""}
LOGS = ["Requête reformulee", "Recherche effectuee", "Réponse générée"]


def test_the_retriever_and_the_answerer_are_arguments(library):
    agent = build_rag_agent(
        retriever=lambda query: ["Doc pertinent 1", "Doc pertinent 2"],
        answerer=lambda question, documents: f"Réponse basee sur {len(documents)} documents",
        library=library,
    )
    state = agent.invoke({"query": "Quels sont vos horaires ?", **START})
    assert state["query"] == "Quels sont vos horaires ?"
    assert state["logs"] == LOGS
    assert state["documents"] == ["Doc pertinent 1", "Doc pertinent 2"]
    assert state["answer"] == "Réponse basee sur 2 documents"


def test_by_default_it_answers_from_the_example_shop_and_keeps_nothing_between_calls():
    agent = build_rag_agent()
    for _ in range(2):
        state = agent.invoke({"query": "Vous livrez à Kaolack ?", **START})
        assert "3 000" in state["answer"]
        assert state["logs"] == LOGS
