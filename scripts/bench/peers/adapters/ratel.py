"""ratel-ai's ToolCatalog. It takes another encoder only as an HTTP endpoint, so `embed` is served as one."""

import asyncio
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from ratel_ai import ExecutableTool, IntentGraph, ToolCatalog, TraceSinkConfig, experimental_build_embedding_artifact

from bench.peers.task import TOP, Answer, Embed, Job, Row

DEEP = 30


def start(job: Job, embed: Embed | None) -> Answer:
    run, method, tools = asyncio.Runner().run, job.settings["search"], _tools(job)
    model = {"url": _served(embed), "model": "given"} if embed else {"local": str(job.model)}
    if method == "bm25":
        catalog = ToolCatalog(embedding=model)  # Only an intent graph would load it.
    else:
        artifact = job.store / "embeddings"
        # An artifact names its endpoint, whose port changes.
        if embed or not artifact.exists():
            run(experimental_build_embedding_artifact(output=artifact, embedding=model, tools=tools))
        catalog = ToolCatalog(method=method, embedding=model, experimental_embedding_artifact={"path": str(artifact)})
    run(catalog.register(tools))
    if job.settings["intent graph"]:
        catalog.experimental_enable_adaptive_ranking(run(_graph(job, catalog)))
    depth = DEEP if job.task.taught and job.settings["examples"] == "apart" else TOP

    def answer(case: Row) -> list[str]:
        query = job.query(case)
        hits = catalog.search(query, depth) if method == "bm25" else run(catalog.search_async(query, depth))
        return [*dict.fromkeys(hit.tool_id.partition("#")[0] for hit in hits)][:TOP]

    return answer


def _tools(job: Job) -> list[ExecutableTool]:
    """It reads names and parameters itself. An example that stands apart is one more tool of the same name."""
    whole = job.settings["text"] == "whole"
    schemas = {skill["name"]: skill.get("input_schema") or {} for skill in job.task.rows("skills") if whole}
    texts = job.texts(lambda skill: f"{skill.get('description', '')}\n{skill.get('body', '') if whole else ''}".strip())
    return [
        ExecutableTool(f"{name}#{number}", name, text, schemas.get(name, {}), execute=print)
        for name, parts in texts.items()
        for number, text in enumerate(parts)
    ]


async def _graph(job: Job, catalog: ToolCatalog) -> IntentGraph:
    """Its own way to learn: each example is a search that was followed by a call."""
    file = job.store / "graph.json"
    if not file.exists():
        recorder = ToolCatalog(TraceSinkConfig("memory", "examples"))
        events = []
        for name, request in job.task.examples:
            recorder.experimental_record_baseline_turn(request, [f"{name}#0"])
            events += recorder.drain_trace_events()
        file.write_text((await catalog.experimental_build_intent_graph("\n".join(map(json.dumps, events)))).to_json())
    return IntentGraph.from_json(file.read_text())


def _served(embed: Embed) -> str:
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            data = [{"index": index, "embedding": vector} for index, vector in enumerate(embed(texts))]
            body = json.dumps({"data": data}).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1/embeddings"
