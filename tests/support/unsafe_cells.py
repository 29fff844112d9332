"""Cells that would run script or fetch something, if a page showed them as they are."""

from nbformat.v4 import new_markdown_cell, new_raw_cell

from tests.support.graded_course import PIXEL, showing

RUN = "window.ran=1"


def unsafe_markup(address):
    """`address` is what the markup tries to fetch."""
    return [
        f"<script>{RUN}</script>",
        f'<img src="data:," onerror="{RUN}">',
        f"<IMG SRC={address}.png>",
        f'<svg onload="{RUN}"><image href="{address}"/><script>{RUN}</script></svg>',
        f'<iframe src="{address}"></iframe><object data="{address}"></object>',
        f"<style>body {{ background: url({address}) }}</style>",
        f'<p style="background: url({address}); position: fixed">x</p>',
        f'<link rel="stylesheet" href="{address}">',
        f'<meta http-equiv="refresh" content="0;{address}">',
        f'<table background="{address}"><tr><td>x</td></tr></table>',
        f'<a href="javascript:{RUN}">x</a><a href="files/javascript:{RUN}">y</a>',
        f'<details open ontoggle="{RUN}">x</details>',
        f'<img alt="x src=" title=" onerror={RUN} " src="absent.png">',
        f'<math><mtext><table><mglyph><style><img src="data:," onerror="{RUN}">',
        f'<noscript><p title="</noscript><img src=data:, onerror={RUN}>">',
        '</div></div></div><input id="essay" class="score tabbable"><a href="mine.html">x</a>',
        "<!-- unclosed",
        "<plaintext>",
    ]


def unsafe_markdown(address):
    return [
        *unsafe_markup(address),
        f"[x](javascript:{RUN}) <javascript:{RUN}> [y](&#106;avascript:{RUN})",
        f"[x]\n\n[x]: javascript:{RUN}",
        f"![x]({address}) ![y](/logout) ![z](../../../logout?a.png) ![w](attachment:absent)",
        rf"$\href{{javascript:{RUN}}}{{x}}$ $\style{{background:url({address})}}{{x}}$",
        rf"$\text{{<img src=x onerror={RUN}>}}$ $&#92;require{{x}}$",
        r"<p>$\hr<!-- -->ef{x}{y}$</p>",
        f"`$`<script>{RUN}</script>`$`",
        f'```"><script>{RUN}</script>\nx\n```',
        "# essay",
    ]


def unsafe_cells(address):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"><image href="{address}"/></svg>'
    breakout = f'" onerror="{RUN}" onload="{RUN}'
    attached = new_markdown_cell("![x](attachment:x) ![y](attachment:y)")
    attached.attachments = {"x": {"image/png": PIXEL + breakout}, "y": {breakout: PIXEL}}
    return [
        *(new_markdown_cell(source) for source in unsafe_markdown(address)),
        *(new_raw_cell(source) for source in unsafe_markup(address)),
        *(showing({"text/html": html}) for html in unsafe_markup(address)),
        *(showing({"text/markdown": source}) for source in unsafe_markdown(address)),
        showing({"text/latex": rf"$\href{{javascript:{RUN}}}{{x}}$<script>{RUN}</script>"}),
        showing({"application/javascript": RUN}),
        showing({"application/vnd.jupyter.widget-view+json": {"model_id": "1"}}),
        showing({"image/png": PIXEL + breakout}),
        showing({"image/png": PIXEL}, width=breakout, filenames={"image/png": address}),
        showing({"text/html": "<b>x</b>"}, **{"text/html": {"isolated": True}}),
        showing({"image/svg+xml": svg}),
        attached,
    ]
