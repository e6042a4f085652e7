//! A picture as SVG. `layout` places the shapes and routes the arrows, and they are drawn here.

use super::Trace;
use super::picture::{Card, Picture};
use alloc::{format, string::String, vec::Vec};
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::{geometry::Point, style::StyleAttr};
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

/// The width of a letter of the monospaced font, and the height of a line.
const LETTER: f64 = 7.3;
const LINE: f64 = 18.0;
const PADDING: f64 = 8.0;
/// The room that each shape keeps around itself.
const GAP: Point = Point { x: 30.0, y: 22.0 };

/// Untangling arrows that cross more columns than this, all told, takes `layout` seconds.
const MAX_UNTANGLED: usize = 100;

const HEAD: &str = r##"<style>text { font: 12px "DejaVu Sans Mono", Menlo, Consolas, monospace; text-anchor: middle; fill: #1f2328 }</style>
<marker id="tip" viewBox="0 0 8 6" markerWidth="8" markerHeight="6" refX="8" refY="3" orient="auto"><path d="M0 0L8 3L0 6z" fill="#57606a"/></marker>
<rect width="100%" height="100%" fill="#fff"/>
"##;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn width(text: &str) -> f64 {
    text.chars().count() as f64 * LETTER + 2.0 * PADDING
}

fn columns_crossed(picture: &Picture) -> usize {
    let mut columns = alloc::vec![0; picture.cards.len()];
    for &(from, to) in &picture.edges {
        columns[to] = columns[to].max(columns[from] + 1);
    }
    picture
        .edges
        .iter()
        .map(|&(from, to)| columns[to] - columns[from])
        .sum()
}

impl Trace {
    /// The graph as an image. It needs no Graphviz.
    pub fn to_svg(&self) -> String {
        write(&Picture::of(self))
    }
}

pub(super) fn write(picture: &Picture) -> String {
    let mut graph = VisualGraph::new(Orientation::LeftToRight);
    // Its check for cycles follows every path, which can take minutes. Edges only lead to later cards.
    graph.dag.set_validate(false);
    let mut add = |shape, size| {
        let mut element =
            Element::create(shape, StyleAttr::simple(), Orientation::LeftToRight, size);
        element.pos =
            layout::core::geometry::Position::new(Point::zero(), size, Point::zero(), GAP);
        graph.add_node(element)
    };
    let shapes = |card: &Card| {
        let widest = card
            .cells
            .iter()
            .map(|cell| width(cell))
            .fold(0.0, f64::max);
        let size = Point::new(widest, card.cells.len() as f64 * LINE + PADDING);
        let oval = |text: &String| Point::new((width(text) * 1.1).max(30.0), 30.0);
        let operation = card
            .operation
            .as_ref()
            .map(|text| add(ShapeKind::new_circle(""), oval(text)));
        (operation, add(ShapeKind::new_box(""), size))
    };
    let shapes: Vec<_> = picture.cards.iter().map(shapes).collect();
    let own = (0..shapes.len()).filter_map(|card| Some((shapes[card].0?, shapes[card].1)));
    let between = picture
        .edges
        .iter()
        .filter_map(|&(from, to)| Some((shapes[from].1, shapes[to].0?)));
    own.chain(between)
        .for_each(|(from, to)| graph.add_edge(Arrow::simple(""), from, to));

    let mut canvas = Canvas {
        body: String::new(),
        corner: Point::zero(),
    };
    if !shapes.is_empty() {
        graph.do_it(
            false,
            columns_crossed(picture) > MAX_UNTANGLED,
            false,
            &mut canvas,
        );
    }
    for (card, &(operation, cells)) in picture.cards.iter().zip(&shapes) {
        let place = |shape| (graph.pos(shape).center(), graph.pos(shape).size(false));
        canvas.card(card, operation.map(place), place(cells));
    }
    let Point { x, y } = canvas.corner.add(Point::splat(2.0 * PADDING));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{x:.0}\" height=\"{y:.0}\" viewBox=\"0 0 {x:.0} {y:.0}\">\n{HEAD}{}</svg>\n",
        canvas.body
    )
}

struct Canvas {
    body: String,
    /// The lower right corner of all that is drawn.
    corner: Point,
}

impl Canvas {
    fn reach(&mut self, point: Point) {
        self.corner = Point::new(self.corner.x.max(point.x), self.corner.y.max(point.y));
    }

    fn text(&mut self, centre: Point, text: &str, is_bold: bool) {
        let (x, y, text) = (centre.x, centre.y + 4.0, escaped(text));
        let weight = if is_bold {
            r#" style="font-weight: bold""#
        } else {
            ""
        };
        self.body += &format!("<text x=\"{x:.0}\" y=\"{y:.0}\"{weight}>{text}</text>\n");
    }

    /// Each place is a centre and a size.
    fn card(
        &mut self,
        card: &Card,
        operation: Option<(Point, Point)>,
        (centre, size): (Point, Point),
    ) {
        let paint = |fill| {
            let (fill, stroke) = if card.has_anomaly {
                ("#ffebe9", "#cf222e")
            } else {
                (fill, "#57606a")
            };
            let dashes = if card.is_folded {
                r#" stroke-dasharray="4 3""#
            } else {
                ""
            };
            format!("fill=\"{fill}\" stroke=\"{stroke}\"{dashes}")
        };
        if let Some((text, (centre, size))) = card.operation.as_ref().zip(operation) {
            let (Point { x, y }, radii, paint) = (centre, size.scale(0.5), paint("#fff8c5"));
            self.body += &format!(
                "<ellipse cx=\"{x:.0}\" cy=\"{y:.0}\" rx=\"{:.0}\" ry=\"{:.0}\" {paint}/>\n",
                radii.x, radii.y
            );
            self.text(centre, text, false);
            self.reach(centre.add(radii));
        }
        let Point { x, y } = centre.sub(size.scale(0.5));
        let paint = paint(if card.operation.is_some() {
            "#f6f8fa"
        } else {
            "#ddf4ff"
        });
        self.body += &format!(
            "<rect x=\"{x:.0}\" y=\"{y:.0}\" width=\"{:.0}\" height=\"{:.0}\" rx=\"4\" {paint}/>\n",
            size.x, size.y
        );
        for (line, cell) in card.cells.iter().enumerate() {
            let middle = y + PADDING / 2.0 + (line as f64 + 0.5) * LINE;
            self.text(
                Point::new(centre.x, middle),
                cell,
                line + 2 < card.cells.len(),
            );
        }
        self.reach(centre.add(size.scale(0.5)));
    }
}

/// Only the arrows are taken from `layout`.
impl RenderBackend for Canvas {
    /// The first pair is a point and the control after it; the others are a control and the point after it.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut data = String::new();
        for (position, &(a, b)) in path.iter().enumerate() {
            let [before, between] = [["M", "C"], [" ", " "], ["S", " "]][position.min(2)];
            data += &format!(
                "{before}{:.0} {:.0}{between}{:.0} {:.0}",
                a.x, a.y, b.x, b.y
            );
            self.reach(a);
            self.reach(b);
        }
        self.body += &format!(
            "<path d=\"{data}\" fill=\"none\" stroke=\"#57606a\" marker-end=\"url(#tip)\"/>\n"
        );
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}
    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
