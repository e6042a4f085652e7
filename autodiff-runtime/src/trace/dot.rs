//! A picture in Graphviz's language.

use super::{Trace, picture::Picture};
use alloc::{format, string::String, vec::Vec};

impl Trace {
    /// The graph in Graphviz's language.
    pub fn to_dot(&self) -> String {
        write(&Picture::of(self))
    }
}

/// With a backslash before each of the `special` characters.
fn escaped(text: &str, special: &str) -> String {
    text.chars()
        .flat_map(|letter| {
            special
                .contains(letter)
                .then_some('\\')
                .into_iter()
                .chain([letter])
        })
        .collect()
}

fn write(picture: &Picture) -> String {
    let mut dot = String::from("digraph {\n  rankdir=LR;\n  node [fontname=\"monospace\"];\n");
    for (number, card) in picture.cards.iter().enumerate() {
        let colour = if card.has_anomaly { ", color=red" } else { "" };
        let style = if card.is_folded { ", style=dashed" } else { "" };
        let cells: Vec<String> = card
            .cells
            .iter()
            .map(|cell| escaped(cell, "\\\"{}|<>"))
            .collect();
        dot += &format!(
            "  n{number} [shape=record, label=\"{}\"{colour}{style}];\n",
            cells.join(" | ")
        );
        if let Some(operation) = &card.operation {
            dot += &format!(
                "  op{number} [label=\"{}\"{colour}{style}];\n",
                escaped(operation, "\\\"")
            );
            dot += &format!("  op{number} -> n{number};\n");
        }
    }
    for (from, to) in &picture.edges {
        dot += &format!("  n{from} -> op{to};\n");
    }
    dot + "}\n"
}

#[cfg(test)]
mod tests {
    use crate::trace::picture::{Card, Picture};

    #[test]
    fn text_is_escaped() {
        let text = r#"<a|"b">&{\}"#;
        let card = Card {
            operation: Some(text.into()),
            cells: [text.into()].into(),
            is_folded: false,
            has_anomaly: false,
        };
        let picture = Picture {
            cards: [card].into(),
            edges: [].into(),
        };
        let dot = super::write(&picture);
        assert!(
            dot.contains(r#"label="\<a\|\"b\"\>&\{\\\}""#)
                && dot.contains(r#"label="<a|\"b\">&{\\}""#)
        );
        assert!(crate::trace::svg::write(&picture).contains(r#">&lt;a|"b"&gt;&amp;{\}</text>"#));
    }
}
