//! The code that follows a path's steps to a place.

use crate::ir::{MemoryKind, Path, Piece, Step};

/// How a missing element is met.
#[derive(Clone, Copy)]
pub enum Missing<'m> {
    Impossible,
    /// By leaving the block `'missing` with this value.
    Reads(&'m str),
    IsNotWritten,
}

pub struct Way<'w> {
    kind: &'w MemoryKind,
    /// The code of those that no step has taken yet.
    indices: std::vec::IntoIter<String>,
    missing: Missing<'w>,
}

pub fn root(path: &Path, kind: &MemoryKind) -> String {
    let prefix = match kind {
        MemoryKind::Gradient(_) => "gradient",
        MemoryKind::Direction(_) => "direction",
        _ => "input",
    };
    let of_parameter = |position| format!("(*__{prefix}{position})");
    path.root.as_ref().map_or_else(String::clone, of_parameter)
}

impl<'w> Way<'w> {
    pub fn new(kind: &'w MemoryKind, indices: Vec<String>, missing: Missing<'w>) -> Self {
        Way {
            kind,
            indices: indices.into_iter(),
            missing,
        }
    }

    /// With one index too few, it ends at the sequence.
    pub fn follow(&mut self, start: String, steps: &[Step]) -> String {
        let (mut place, mut earlier) = (start, None);
        for step in steps {
            place = self.take(
                place,
                step,
                matches!(earlier.replace(step), Some(Step::Listed(_))),
            );
        }
        place
    }

    fn take(&mut self, place: String, step: &Step, is_iterator: bool) -> String {
        let is_input = matches!(self.kind, MemoryKind::Input(_));
        let (borrow, get, fallback) = match self.missing {
            Missing::IsNotWritten => ("&mut ", "get_mut", ""),
            Missing::Reads(fallback) => ("&", "get", fallback),
            Missing::Impossible => ("&", "", ""),
        };
        let part = |whole: String, pattern: String| {
            format!("(*match {whole} {{ {pattern} => __part, _ => break 'missing {fallback} }})")
        };
        match step {
            Step::Referent => place,
            Step::Private(_, getter) if is_input => format!("{getter}(&{place})"),
            Step::Field(field) | Step::Private(field, _) | Step::Downcast(field) => {
                format!("{place}.{field}")
            }
            Step::Hidden(_) => unreachable!("such a program is declined"),
            Step::Is(variant) => {
                format!("(match &{place} {{ {variant} {{ .. }} => true, _ => false }})")
            }
            Step::Payload {
                variant,
                of_gradient,
                field,
            } => {
                let variant = if is_input { variant } else { of_gradient };
                part(
                    format!("{borrow}{place}"),
                    format!("{variant} {{ {field}: __part, .. }}"),
                )
            }
            Step::Index => match (self.indices.next(), self.missing) {
                (None, _) => place,
                (Some(index), _) if is_iterator => part(
                    format!("::core::iter::Iterator::nth(&mut {place}, {index})"),
                    "__f::Some(__part)".to_owned(),
                ),
                (Some(index), Missing::Impossible) => format!("{place}[{index}]"),
                (Some(index), _) => part(
                    format!("<[_]>::{get}({borrow}{place}[..], {index})"),
                    "__f::Some(__part)".to_owned(),
                ),
            },
            Step::Listed(function) => format!("{function}(&{place})"),
            Step::Call(function, pieces) => {
                let argument = String::from_iter(pieces.iter().map(|piece| self.piece(piece)));
                format!("{function}(&{place}, {argument})")
            }
        }
    }

    fn piece(&mut self, piece: &Piece) -> String {
        match piece {
            Piece::Code(code) => code.clone(),
            Piece::Index => self.indices.next().expect("the verifier counts them"),
            Piece::Place(path) => self.follow(root(path, self.kind), &path.steps),
        }
    }
}
