//! Plots sigmoid, tanh and relu with their derivatives, and the gradient vanishing with depth.
//!
//! `cargo run --example activations -- [picture.svg]`

use differentiate::prelude::*;
use std::ops::Range;

const DEPTH: usize = 20;
const PANEL: (f64, f64) = (300.0, 200.0);
const MARGIN: f64 = 50.0;

#[derive(Clone, Copy, Debug)]
enum Activation {
    Sigmoid,
    Tanh,
    Relu,
}

const ACTIVATIONS: [(Activation, &str); 3] = [
    (Activation::Sigmoid, "#0969da"),
    (Activation::Tanh, "#bc4c00"),
    (Activation::Relu, "#1a7f37"),
];

/// The activation, applied `depth` times.
#[differentiate(wrt(x))]
fn layers(x: f64, activation: Activation, depth: usize) -> f64 {
    let mut y = x;
    for _ in 0..depth {
        y = match activation {
            Activation::Sigmoid => sigmoid(y),
            Activation::Tanh => y.tanh(),
            Activation::Relu => relu(y),
        };
    }
    y
}

/// A frame with the ends of its axes, and a curve for each activation.
fn panel(
    column: usize,
    title: &str,
    (xs, ys): (Range<f64>, Range<f64>),
    curve: impl Fn(Activation) -> Vec<(f64, f64)>,
) -> String {
    let ((width, height), left) = (PANEL, MARGIN + column as f64 * (PANEL.0 + MARGIN));
    let text = |x: f64, y: f64, anchor: &str, text: &dyn std::fmt::Display| {
        format!("<text x='{x}' y='{y}' text-anchor='{anchor}'>{text}</text>")
    };
    let mut parts = vec![
        format!("<rect width='{width}' height='{height}' fill='none' stroke='#8c959f'/>"),
        text(width / 2.0, -10.0, "middle", &title),
        text(0.0, height + 16.0, "middle", &xs.start),
        text(width, height + 16.0, "middle", &xs.end),
        text(-6.0, height, "end", &ys.start),
        text(-6.0, 10.0, "end", &ys.end),
    ];
    for (activation, colour) in ACTIVATIONS {
        let share =
            |value: f64, range: &Range<f64>| (value - range.start) / (range.end - range.start);
        let point = |(x, y)| {
            format!(
                "{:.1},{:.1}",
                width * share(x, &xs),
                height * (1.0 - share(y, &ys))
            )
        };
        let points: Vec<String> = curve(activation).into_iter().map(point).collect();
        parts.push(format!(
            "<polyline points='{}' fill='none' stroke='{colour}' stroke-width='2'/>",
            points.join(" ")
        ));
    }
    format!(
        "<g transform='translate({left} 30)'>\n{}\n</g>\n",
        parts.join("\n")
    )
}

fn picture() -> String {
    let along_x = |f: fn(f64, Activation, usize) -> f64| {
        move |activation| {
            (-60..=60)
                .map(|i| f64::from(i) / 20.0)
                .map(|x| (x, f(x, activation, 1)))
                .collect()
        }
    };
    let by_depth = |activation| {
        (0..=DEPTH)
            .map(|depth| (depth as f64, layers::grad(1.0, activation, depth).log10()))
            .collect()
    };
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' width='1080' height='260' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='#fff'/>\n",
    );
    svg += &panel(0, "value", (-3.0..3.0, -1.0..3.0), along_x(layers));
    svg += &panel(
        1,
        "derivative",
        (-3.0..3.0, -0.1..1.1),
        along_x(layers::grad),
    );
    svg += &panel(
        2,
        "log10 of the gradient at 1, by depth",
        (0.0..DEPTH as f64, -14.0..1.0),
        by_depth,
    );
    for (row, (activation, colour)) in ACTIVATIONS.iter().enumerate() {
        svg += &format!(
            "<text x='62' y='{}' fill='{colour}'>{activation:?}</text>\n",
            52 + 18 * row
        );
    }
    svg + "</svg>\n"
}

fn main() -> std::io::Result<()> {
    println!("depth    sigmoid       tanh       relu");
    for depth in [1, 2, 5, 10, DEPTH] {
        let [sigmoid, tanh, relu] =
            ACTIVATIONS.map(|(activation, _)| layers::grad(1.0, activation, depth));
        println!("{depth:5} {sigmoid:10.2e} {tanh:10.2e} {relu:10.2e}");
        // The sigmoid's slope is at most a quarter.
        assert!(sigmoid <= 0.25_f64.powi(depth as i32) && sigmoid < tanh && relu == 1.0);
    }
    std::env::args()
        .nth(1)
        .map_or(Ok(()), |path| std::fs::write(path, picture()))
}
