"""The throughput chart. It has its own background, so it reads on a light or a dark page."""

from tests.bench.windows import rate_of

_LEFT, _LONGEST, _ROW = 260, 360, 58
STYLE = """text{font:14px system-ui,sans-serif;fill:#1f2328}.b{font-weight:600}
.s{font-size:12px;fill:#59636e}.page{fill:#fff;stroke:#d1d9e0}path{stroke:#1f2328;stroke-width:1.5}
@media(prefers-color-scheme:dark){text{fill:#f0f6fc}.s{fill:#9198a1}
.page{fill:#0d1117;stroke:#3d444d}path{stroke:#f0f6fc}}"""


def draw(results):
    ours, stock = results["throughput"], results["stock"]
    simple, forking = stock["simple_worker"], stock["rq_worker"]
    rows = [
        ("Teranga", ours["workers"], ours, "#1f9d6b"),
        ("Stock design, SimpleWorker", simple["processes"], simple, "#8c959f"),
        ("Stock design, rq worker", forking["processes"], forking, "#8c959f"),
    ]
    scale = _LONGEST / max(figures["messages_a_second"]["max"] for _, _, figures, _ in rows)
    bars = "\n".join(_bar(76 + _ROW * number, scale, *row) for number, row in enumerate(rows))
    said = ", ".join(f"{name}: {rate_of(figures):.3g}" for name, _, figures, _ in rows)
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="700" height="250" viewBox="0 0 700 250" role="img">
<title>Messages a second. {said}</title>
<style>{STYLE}</style>
<rect class="page" x=".5" y=".5" width="699" height="249" rx="8"/>
<text class="b" x="20" y="30">Messages answered a second, on {ours["cores"]} cores</text>
<text class="s" x="20" y="50">From webhook to reply, with a stand-in model at 500 ms a call. Bars are medians; lines are ranges.</text>
{bars}
</svg>
"""


def _bar(top, scale, name, processes, figures, colour):
    rate, middle = figures["messages_a_second"], top + 16
    low, high = (_LEFT + scale * rate[end] for end in ("min", "max"))
    memory = figures["pss_mb_workers"]["median"]
    return f"""<text class="b" x="20" y="{top + 13}">{name}</text>
<text class="s" x="20" y="{top + 30}">{processes} worker process{"es" * (processes > 1)}, {memory:.0f} MB</text>
<rect x="{_LEFT}" y="{top}" width="{scale * rate["median"]:.1f}" height="32" fill="{colour}"/>
<path d="M{low:.1f} {middle - 5}v10m0-5H{high:.1f}m0-5v10" fill="none"/>
<text class="b" x="{high + 10:.1f}" y="{middle + 5}">{rate["median"]:.3g}</text>"""
