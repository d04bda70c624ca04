"""The chart of the learning curve: one panel for each set."""

from tests.bench.chart import STYLE

_PANEL, _WIDE, _BOTTOM, _HIGH = 340, 240, 270, 180
_LINES = (("resolved", "#1f9d6b"), ("wrong", "#cf4a3c"))


def draw(curves):
    width = 20 + _PANEL * len(curves)
    panels = "\n".join(_panel(60 + _PANEL * n, *curve) for n, curve in enumerate(curves.items()))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="320" viewBox="0 0 {width} 320" role="img">
<title>The share of unseen cases resolved, and answered wrongly, against the number of corrections</title>
<style>{STYLE}</style>
<rect class="page" x=".5" y=".5" width="{width - 1}" height="319" rx="8"/>
<text class="b" x="20" y="30">Unseen cases, as staff correct the bot</text>
{panels}
</svg>
"""


def _panel(left, name, points):
    def at(made, share):
        return left + _WIDE * made / 200, _BOTTOM - _HIGH * share / 100

    def text(x, y, words, anchor="middle", style="s"):
        return (
            f'<text class="{style}" x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'
        )

    parts = [text(left, 68, name, "start", "b"), text(left + _WIDE / 2, 306, "corrections")]
    parts += [text(at(made, 0)[0], _BOTTOM + 18, made) for made in range(0, 201, 50)]
    for share in range(0, 101, 25):
        y = at(0, share)[1]
        parts.append(f'<path d="M{left} {y}h{_WIDE}" opacity=".15"/>')
        parts.append(text(left - 8, y + 4, f"{share} %", "end"))
    for measure, colour in _LINES:
        line = [at(made, shares[measure]) for made, shares in points.items()]
        drawn = " ".join(f"{x:.1f},{y:.1f}" for x, y in line)
        parts.append(
            f'<polyline points="{drawn}" fill="none" stroke="{colour}" stroke-width="2.5"/>'
        )
        (x, y), (end_x, end_y) = line[0], line[-1]
        parts.append(
            text(
                x + 4,
                y + (16 if measure == "resolved" else 26),
                f"{points[0][measure]} {measure}",
                "start",
            )
        )
        parts.append(text(end_x + 6, end_y + 4, points[max(points)][measure], "start", "b"))
    return "\n".join(parts)
