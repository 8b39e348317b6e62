"""Pairs of bars, as SVG."""

from html import escape

WIDTH, LABELS, BARS, ROW = 720, 170, 470, 52
COLOURS = "#dc4e1a", "#9a9aa5"


def draw_chart(figures, names):
    """`figures` maps a label to two values, where less is better. Each pair has its own scale."""
    height = 50 + ROW * len(figures)
    shapes = [f'<rect width="{WIDTH}" height="{height}" rx="8" fill="#fff"/>']
    for x, name, colour in zip((LABELS, LABELS + 110), names, COLOURS, strict=True):
        shapes.append(f'<rect x="{x}" y="15" width="12" height="12" rx="2" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 18}" y="26">{escape(name)}</text>')
    shapes.append(f'<text x="{WIDTH - 16}" y="26" text-anchor="end" fill="#666">shorter is better</text>')
    for row, (label, values) in enumerate(figures.items()):
        top = 48 + row * ROW
        shapes.append(f'<text x="{LABELS - 14}" y="{top + 23}" text-anchor="end">{escape(label)}</text>')
        for y, value, colour in zip((top, top + 19), values, COLOURS, strict=True):
            length = BARS * value / max(values)
            shapes.append(
                f'<rect x="{LABELS}" y="{y}" width="{length:.0f}" height="16" rx="2" fill="{colour}"/>'
            )
            shapes.append(
                f'<text x="{LABELS + length + 6:.0f}" y="{y + 13}">{value:,.{int(value < 50)}f}</text>'
            )
    frame = f'viewBox="0 0 {WIDTH} {height}" font-family="system-ui, sans-serif" font-size="14" fill="#222"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])
