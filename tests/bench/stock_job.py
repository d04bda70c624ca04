"""The stock design's job. It neither searches the shop's files nor checks the answer."""

import json
import os
import sqlite3
from typing import Literal

import httpx
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

FILES = json.dumps({"passages": [{"id": "p1", "text": "Ouvert du lundi au samedi, de 9h à 19h."}]})


class Routing(BaseModel):
    route: Literal["simple", "dispute"]


class Reply(BaseModel):
    answer: str
    sources: list[str]


class Whole(Routing, Reply):
    pass


class State(MessagesState):
    route: str


chat = ChatOpenAI(model="gpt-6-luna", reasoning_effort="none", use_responses_api=False)
router, answerer = chat.with_structured_output(Routing), chat.with_structured_output(Reply)
whole = chat.with_structured_output(Whole)
provider = httpx.Client(base_url=os.environ["TERANGA_WHATSAPP__API_URL"])


def classify(state):
    return {"route": router.invoke([SystemMessage("Classify."), *state["messages"]]).route}


def both(state):
    said = whole.invoke([SystemMessage("Answer."), HumanMessage(FILES), *state["messages"]])
    return {"route": said.route, "messages": [AIMessage(said.answer)]}


def answer(state):
    reply = answerer.invoke([SystemMessage("Answer."), HumanMessage(FILES), *state["messages"]])
    return {"messages": [AIMessage(reply.answer)]}


steps = [both] if os.environ.get("STOCK_ONE_CALL") else [classify, answer]
builder = StateGraph(State).add_sequence(steps).add_edge(START, steps[0].__name__)
graph = builder.compile(SqliteSaver(sqlite3.connect("stock.db", 30, check_same_thread=False)))


def handle(customer, text):
    thread = {"configurable": {"thread_id": customer}}
    reply = graph.invoke({"messages": [HumanMessage(text)]}, thread)["messages"][-1].text
    sent = {"messaging_product": "whatsapp", "to": customer, "text": {"body": reply}}
    provider.post("/v25.0/42/messages", json=sent).raise_for_status()
