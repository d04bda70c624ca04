"""Optional: the hosted path against a real OpenAI-compatible server. See docs/contributing.md."""

import json
import os

import pytest

URL = os.environ.get("REAL_MODEL_URL")


@pytest.mark.skipif(not URL, reason="REAL_MODEL_URL names no running server, such as llama.cpp's")
def test_a_real_server_accepts_our_requests_and_we_accept_its_replies(own_site):
    site = own_site(OPENAI_BASE_URL=URL, TERANGA_MODEL="openai:any", TERANGA_MODEL_TIMEOUT="55")
    texts = ("Comment payer ?", "Mon mortier est cassé", "Vous livrez à Daloa ?")
    cases = (json.dumps({"text": text, "route": "simple"}) for text in texts)
    (site.folder / "cases.jsonl").write_text("\n".join(cases))
    found = json.loads(site.run("eval", "cases.jsonl", "--json").stdout)
    assert found["model_errors"] == 0
    assert found["output_tokens"] > 0
