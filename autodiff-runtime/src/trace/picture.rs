//! What to draw of a trace: its nodes, with groups folded until few enough boxes remain.

use super::graph::{GroupKind, ancestors};
use super::{Node, Trace, Values};
use alloc::collections::{BTreeSet, VecDeque};
use alloc::string::{String, ToString};
use alloc::{format, vec, vec::Vec};

pub struct Picture {
    pub cards: Vec<Card>,
    /// From a card to the operation of a later one.
    pub edges: BTreeSet<(usize, usize)>,
}

/// A box, with the operation that leads to it.
pub struct Card {
    pub operation: Option<String>,
    /// The name, if there is one, the value and the gradient.
    pub cells: Vec<String>,
    pub is_folded: bool,
    pub has_anomaly: bool,
}

/// The nodes of one card, and what they are together if there are several.
struct Fold {
    nodes: Vec<usize>,
    group: Option<usize>,
}

impl Picture {
    pub fn of(trace: &Trace) -> Self {
        let folds = fold(trace);
        let mut card_of = vec![0; trace.nodes.len()];
        for (card, fold) in folds.iter().enumerate() {
            fold.nodes.iter().for_each(|&node| card_of[node] = card);
        }
        let (mut edges, mut leaves_card) = (BTreeSet::new(), vec![false; trace.nodes.len()]);
        for (user, node) in trace.nodes.iter().enumerate() {
            for &source in node.operands.iter().flat_map(|operand| &operand.sources) {
                if card_of[source] != card_of[user] {
                    edges.insert((card_of[source], card_of[user]));
                    leaves_card[source] = true;
                }
            }
        }
        let card = |fold: &Fold| {
            let (operation, cells) = match fold.nodes[..] {
                [only] => single(&trace.nodes[only]),
                _ => folded(trace, fold, &leaves_card),
            };
            let has_anomaly = trace
                .anomaly()
                .is_some_and(|anomaly| fold.nodes.contains(&anomaly.position));
            Card {
                operation,
                cells,
                is_folded: fold.nodes.len() > 1,
                has_anomaly,
            }
        };
        Self {
            cards: folds.iter().map(card).collect(),
            edges,
        }
    }
}

/// Opens groups, outermost first, while the boxes fit.
fn fold(trace: &Trace) -> Vec<Fold> {
    let groups = &trace.groups;
    let (mut sizes, mut children) = (vec![0; groups.len()], vec![Vec::new(); groups.len()]);
    trace.nodes.iter().for_each(|node| sizes[node.group] += 1);
    for (inner, group) in groups.iter().enumerate().rev() {
        if let Some(parent) = group.parent.filter(|_| sizes[inner] > 0) {
            sizes[parent] += 1;
            children[parent].push(inner);
        }
    }
    let (mut is_open, mut boxes, mut queue) = (vec![false; groups.len()], 1, VecDeque::from([0]));
    while let Some(group) = queue.pop_front() {
        if group == 0 || boxes + sizes[group] - 1 <= Trace::MAX_BOXES {
            is_open[group] = true;
            boxes = boxes + sizes[group] - 1;
            queue.extend(&children[group]);
        }
    }

    let mut folds: Vec<Fold> = Vec::new();
    for (position, node) in trace.nodes.iter().enumerate() {
        let group = ancestors(groups, node.group)
            .take_while(|&group| !is_open[group])
            .last();
        match folds.last_mut() {
            Some(fold) if group.is_some() && fold.group == group => fold.nodes.push(position),
            _ => folds.push(Fold {
                nodes: vec![position],
                group,
            }),
        }
    }
    // A long body without loops or calls keeps its end.
    if folds.len() > Trace::MAX_BOXES {
        let nodes = folds
            .drain(..=folds.len() - Trace::MAX_BOXES)
            .flat_map(|fold| fold.nodes)
            .collect();
        folds.insert(0, Fold { nodes, group: None });
    }
    folds
}

fn cells(name: Option<&str>, value: &Values, gradient: &Values) -> Vec<String> {
    let numbers = [format!("value {value}"), format!("grad {gradient}")];
    name.map(String::from).into_iter().chain(numbers).collect()
}

/// A constant operand is written on its side of the operation.
fn single(node: &Node) -> (Option<String>, Vec<String>) {
    let mut words = Vec::new();
    for (position, operand) in node.operands.iter().enumerate() {
        words.extend(
            (operand.sources.is_empty() && operand.value.len() == 1)
                .then(|| operand.value.to_string()),
        );
        words.extend((position == 0).then(|| node.operation.into()));
    }
    (
        (!words.is_empty()).then(|| words.join(" ")),
        cells(node.name(), &node.value, &node.gradient),
    )
}

/// Its box shows what later nodes use of it.
fn folded(trace: &Trace, fold: &Fold, leaves_card: &[bool]) -> (Option<String>, Vec<String>) {
    let (count, group) = (
        fold.nodes.len(),
        fold.group.map(|group| &trace.groups[group]),
    );
    let operation = match group.map(|group| (group.kind, group.location.line)) {
        Some((GroupKind::Input, _)) => None,
        Some((GroupKind::Loop, line)) => Some(format!("loop at line {line}: {count} nodes")),
        Some((GroupKind::Call(function), _)) => Some(format!("{function}(): {count} nodes")),
        None => Some(format!("{count} earlier nodes")),
    };
    let is_shown =
        |&&node: &&usize| operation.is_none() || leaves_card[node] || node + 1 == trace.nodes.len();
    let shown: Vec<&Node> = fold
        .nodes
        .iter()
        .filter(is_shown)
        .map(|&node| &trace.nodes[node])
        .collect();
    if let [only] = shown[..] {
        return (operation, cells(only.name(), &only.value, &only.gradient));
    }
    let stems: BTreeSet<_> = shown
        .iter()
        .map(|node| node.name()?.split(['[', '.']).next())
        .collect();
    let name = stems
        .first()
        .copied()
        .flatten()
        .filter(|_| stems.len() == 1);
    let all = |part: fn(&Node) -> &Values| {
        Values::list(shown.iter().flat_map(|node| part(node).to_vec()).collect())
    };
    (
        operation,
        cells(name, &all(Node::value), &all(Node::gradient)),
    )
}
