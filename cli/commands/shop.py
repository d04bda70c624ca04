"""The commands that look at the assistant without running the service."""

import typer


def graph() -> None:
    """Print the routing graph as Mermaid."""
    from graphs import build_routing_graph
    from teranga.knowledge.library import Library
    from teranga.knowledge.profile_file import EXAMPLE_SHOP

    drawing = build_routing_graph(library=Library(EXAMPLE_SHOP)).get_graph()
    typer.echo(drawing.draw_mermaid(with_styles=False), nl=False)
