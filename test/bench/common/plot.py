"""A scatter plot on equal logarithmic axes, as SVG."""

import math
from html import escape

SIZE, MARGIN = 520, 60
COLOURS = ["#0072b2", "#d55e00"]


def text(x, y, words, style='text-anchor="middle"'):
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def line(x1, y1, x2, y2, colour="#ddd"):
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def scatter(x_label: str, y_label: str, series: dict[str, list[tuple[float, float]]]) -> str:
    values = [value for points in series.values() for point in points for value in point]
    low, high = math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 1
    near, far = MARGIN, SIZE - MARGIN

    def place(value):
        return near + (math.log10(value) - low) / (high - low) * (far - near)

    parts = ['<rect width="100%" height="100%" fill="white"/>', line(near, far, far, near, "#888")]
    for value in (10**power for power in range(low, high + 1)):
        at = place(value)
        parts += [line(at, near, at, far), line(near, SIZE - at, far, SIZE - at)]
        parts += [text(at, far + 18, f"{value:g}"), text(near - 18, SIZE - at + 4, f"{value:g}")]
    parts.append(text(SIZE / 2, far + 42, x_label))
    parts.append(text(-SIZE / 2, 18, y_label, 'text-anchor="middle" transform="rotate(-90)"'))
    for number, (name, points) in enumerate(series.items()):
        fill = f'fill="{COLOURS[number]}"'
        parts.append(text(near + 10, near + 20 + 18 * number, f"● {name}", fill))
        for x, y in points:
            parts.append(f'<circle cx="{place(x):.0f}" cy="{SIZE - place(y):.0f}" r="4" {fill}/>')
    frame = f'viewBox="0 0 {SIZE} {SIZE}" width="{SIZE}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
