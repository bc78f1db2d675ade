"""Through the command itself."""

import json
import subprocess
import sys

import httpx2
import pytest
from openai import OpenAI


def test_shadow_mode_trims_nothing_and_reports_what_it_would_miss(upstream, tools, flat, tmp_path, cli):
    command = ["serve", "--upstream", upstream.url, "--shadow", "--record", "-k", "1", "--port", "0"]
    command += ["--store", tmp_path / "skillpick.db"]
    with subprocess.Popen(
        [sys.executable, "-m", "skillpick", *command], cwd=tmp_path, stderr=subprocess.PIPE
    ) as server:
        try:
            url = next(line["url"] for line in map(json.loads, server.stderr) if "url" in line)
            assert httpx2.get(f"{url}/readyz").status_code == 200
            with OpenAI(base_url=f"{url}/v1", api_key="sk-of-the-caller") as client:
                for stream, text in ((False, "Where is my parcel?"), (True, "Will it rain?")):
                    asked = [{"role": "user", "content": text}]
                    list(client.chat.completions.create(model="m", messages=asked, tools=tools, stream=stream))
                    assert upstream.last.tools == tools
                    list(client.responses.create(model="m", input="Track the parcel", tools=flat, stream=stream))
                    assert upstream.last.tools == flat
                asked += [{"role": "assistant", "content": "No."}, {"role": "user", "content": "And the parcel?"}]
                headers = client.chat.completions.with_raw_response.create(
                    model="m", messages=asked, tools=tools
                ).headers
            assert (headers["x-skillpick-shadow"], headers["x-skillpick-tools"]) == ("true", "2/8")
            summary = httpx2.get(f"{url}/v1/proxy").json()
        finally:
            server.terminate()
        log = server.stderr.read().decode()

    assert (summary["calls"], summary["recall"], summary["missed"]) == (5, 0.8, {"track_parcel": 1})
    assert (summary["requests"], summary["revision"]) == ({"trimmed": 5}, None)
    assert 0.5 < summary["tokens_saved"] < 0.9
    assert "would have been left out" in log
    assert "sk-of-the-caller" not in log
    assert "catalogue is empty" not in log
    rows = [json.loads(line) for line in cli("recorded", "--store", tmp_path / "skillpick.db").out.splitlines()]
    requests = [[each["content"] for each in row["messages"] if each["role"] == "user"] for row in rows]
    assert sorted(requests) == [["Track the parcel"], ["Where is my parcel?"], ["Will it rain?", "And the parcel?"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--shadow"], "--upstream URL"),
        (["--upstream", "localhost:8080"], "should be a base URL"),
        (["--upstream", "http://me:hush@127.0.0.1/v1"], "api_key_env"),
        (["--upstream", "http://localhost:8000/v1"], "another --port"),
    ],
)
def test_bad_options(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    refused = cli("serve", *arguments)
    assert refused.code == 2
    assert message in refused.err
    assert "hush" not in refused.err
