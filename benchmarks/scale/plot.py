"""Draws scaling curves as stacked bars, in SVG."""

from scale.points import Point

PARTS = {"compute": "#3b6ea5", "communication": "#e08a1e", "waiting": "#999999"}
WIDTH, HEIGHT, BARS = 440, 270, 170


def text(x: float, y: float, words: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{words}</text>'


def panel(curve: list[Point]) -> list[str]:
    top = max(point.seconds for point in curve)
    pitch = (WIDTH - 40) / len(curve)
    shapes = [text(WIDTH / 2, 20, f"{curve[0].task}, {curve[0].scaling} scaling: seconds and speed-up, by ranks")]
    for i, point in enumerate(curve):
        x, y = 20 + (i + 0.5) * pitch, 60.0 + BARS
        measured = point.source == "measured"
        shapes.append(text(x, y + 16, str(point.ranks)))
        if not measured:
            shapes.append(text(x, y + 30, "projection", 'text-anchor="middle" font-size="9"'))
        for part, colour in PARTS.items():
            height = BARS * getattr(point, f"{part}_seconds") / top
            y -= height
            shapes.append(
                f'<rect x="{x - 0.35 * pitch:.1f}" y="{y:.1f}" width="{0.7 * pitch:.1f}" height="{height:.1f}" '
                f'fill="{colour}" opacity="{1 if measured else 0.35}"/>'
            )
        shapes.append(text(x, y - 18, f"{point.seconds:.3g} s"))
        shapes.append(text(x, y - 5, f"{point.speedup_over(curve[0]):.2f}×"))
    return shapes


def draw(curves: list[list[Point]]) -> str:
    height = 30 + HEIGHT * ((len(curves) + 1) // 2)
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH}" height="{height}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="white"/>'
    ]
    for i, (part, colour) in enumerate(PARTS.items()):
        shapes.append(text(20 + 130 * i, 18, f"■ {part}", f'fill="{colour}"'))
    shapes.append(text(WIDTH, 18, "Pale bars are a projection, not a measurement.", ""))
    for i, curve in enumerate(curves):
        shapes += [f'<g transform="translate({i % 2 * WIDTH} {30 + i // 2 * HEIGHT})">', *panel(curve), "</g>"]
    return "\n".join([*shapes, "</svg>\n"])
