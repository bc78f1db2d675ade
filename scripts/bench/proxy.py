"""Sends one request through the proxy to a real model, and straight to it, with the openai client.

UPSTREAM is the base URL of an OpenAI-compatible server, such as `transformers serve`, llama.cpp's or Ollama's.
"""

from time import perf_counter
from typing import Any

from openai import OpenAI

from bench.shared.data import WORKPLACE
from bench.shared.processes import serving
from skillpick import Router

REQUEST = "Is the Birch room free at 3 pm tomorrow?"
TOOLS = 30
"""More would not fit the context of a small model."""


def ask(title: str, url: str, model: str, router: Router) -> None:
    """Once in each way that a client can."""
    common: dict[str, Any] = {"model": model, "temperature": 0}
    chat: dict[str, Any] = common | {"messages": [{"role": "user", "content": REQUEST}], "max_tokens": 24}
    chat["tools"] = router.tools("openai")[:TOOLS]
    with OpenAI(base_url=url, api_key="none") as client:
        start = perf_counter()
        raw = client.chat.completions.with_raw_response.create(**chat)
        answer, seconds = raw.parse(), perf_counter() - start
        message, tokens = answer.choices[0].message, answer.usage and answer.usage.prompt_tokens
        print(f"{title}: {tokens} prompt tokens, {seconds:.1f} s, {message.tool_calls or message.content!r}")
        print("  offered:", raw.headers.get("x-skillpick-offered", "all"))

        start = perf_counter()
        arrivals = [perf_counter() - start for _ in client.chat.completions.create(**chat, stream=True)]
        print(f"  stream: {len(arrivals)} chunks, from {arrivals[0]:.2f} s to {arrivals[-1]:.2f} s")

        tools = router.tools("openai-responses")[:TOOLS]
        response = client.responses.create(**common, input=REQUEST, tools=tools, max_output_tokens=24)
        print(f"  responses: {response.usage and response.usage.input_tokens} input tokens, {response.output_text!r}")


def main(upstream: str, model: str) -> None:
    router = Router.load(WORKPLACE / "skills")
    with serving("--upstream", upstream) as proxy:
        ask("through the proxy", f"http://127.0.0.1:{proxy.port}/v1", model, router)
    ask("straight", upstream, model, router)
