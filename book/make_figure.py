"""Draw the figures of the first page, the README and the page for teachers."""

import re
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import networkx as nx
import numpy as np
import yaml
from matplotlib.figure import Figure
from matplotlib.patches import Arc

from lib.graphs import minimum_cover
from lib.results import committed_table
from lib.runs.figures import Chart
from lib.style import BLUE, GREEN, INDIGO, ORANGE, RED, WINE, use_style

BOOK = Path(__file__).parent
COLOURS = [BLUE, ORANGE, GREEN, RED, INDIGO, WINE]


def problem() -> Figure:
    """Draw a small graph, and beside it the fewest cliques that cover its edges."""
    places = [(0, 0), (1, 0), (1, 1), (0, 1), (1.9, 0.5), (1.9, -0.5), (0.5, 1.8)]
    graph = nx.complete_graph(4)
    graph.add_edges_from([(1, 4), (2, 4), (4, 5), (2, 6), (3, 6)])
    cover = sorted(minimum_cover(graph).cliques, key=len, reverse=True)
    figure, (plain, covered) = plt.subplots(1, 2, figsize=(5.2, 2.9))
    for clique, colour in zip(cover, COLOURS):
        corners = np.array([places[vertex] for vertex in clique])
        corners = corners[np.arctan2(*(corners - corners.mean(0)).T).argsort()]
        covered.fill(*corners.T, color=colour, alpha=0.35, lw=0)
        edges = list(combinations(clique, 2))
        nx.draw_networkx_edges(graph, places, edges, 7, colour, alpha=0.5, ax=covered)
    for ax, title in (plain, "The input: a graph"), (covered, f"The answer: {len(cover)} cliques"):
        nx.draw(graph, places, ax, node_size=70, node_color="black")
        ax.set(title=title, aspect="equal")
    return figure


def headline() -> Figure:
    """Draw the committed learning curves of four methods on medium graphs."""
    shown = committed_table("learning_curves").query(
        "scenario == 'medium' and model in ['kellerman', 'ffn', 'rnn', 'pair']"
    )
    labels = "training graphs", "mean squared error (cliques²)"
    figure = Chart("scenario", "train_size", "test_mse", *labels, log="xy").plot(shown)
    figure.axes[0].set_title("")
    return figure


def prerequisites() -> nx.DiGraph:
    """Return the chapters by number, with an edge from each to those that name it as needed."""
    contents = yaml.safe_load((BOOK.parent / "_toc.yml").read_text(encoding="utf-8"))
    parts = [[chapter["file"] for chapter in part["chapters"]] for part in contents["parts"][:-1]]
    number = {Path(file).name: k for k, file in enumerate(sum(parts, []), 1)}
    needs = nx.DiGraph()
    for part, files in enumerate(parts):
        for file in files:
            top = nbformat.read(BOOK.parent / f"{file}.ipynb", as_version=4).cells[0].source
            chapter = number[Path(file).name]
            needs.add_node(chapter, title=top.splitlines()[0].lstrip("# "), part=part)
            paragraph = top.split("**Prerequisites.**")[1].split("\n\n")[0]
            earlier = {number[name] for name in re.findall(r"\((\w+)\.ipynb", paragraph)}
            needs.add_edges_from((other, chapter) for other in earlier if other < chapter)
    return needs


def chapter_map() -> Figure:
    """Draw the chapters in a column, with an arc from each to those that it needs directly."""
    needs = prerequisites()
    figure, ax = plt.subplots(figsize=(5.4, 7.4))
    for first, then in nx.transitive_reduction(needs).edges:
        span, colour = then - first, COLOURS[needs.nodes[then]["part"]]
        shape = {"width": span**0.7, "height": span, "theta1": 90, "theta2": 270}
        ax.add_patch(Arc((0, (first + then) / 2), **shape, color=colour, lw=1.3))
    for chapter, about in needs.nodes.items():
        ax.plot(0, chapter, "o", color=COLOURS[about["part"]])
        ax.text(0.3, chapter, f"{chapter}. {about['title']}", va="center")
    ax.set(xlim=(-4.6, 10), ylim=(len(needs) + 0.6, 0.4))
    ax.axis("off")
    return figure


if __name__ == "__main__":
    use_style()
    for draw in problem, headline, chapter_map:
        draw().savefig(BOOK / f"_static/{draw.__name__}.png", dpi=130)
