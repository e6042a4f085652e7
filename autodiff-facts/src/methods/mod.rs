//! The methods of std: a table for each kind of receiver, and in it a row for each method.
//!
//! A receiver's type is often unknown, so a name has the facts of all its rows.
//!
//! ```text
//! swap: [Mutates], SureSequence(a, b) => quote_spanned!(span=> let (i, j) = (a, b); __plain!(v.swap(i, j)); __swap!(v[i], v[j]););
//! ```
//!
//! This says that `swap` takes `&mut self`. On what is surely a sequence `v`, and with two arguments, its template is lowered in its
//! place. Besides plain Rust, a template has the `Intrinsic`s of `autodiff-macros/src/known/macros.rs`: here, one runs the real method
//! and one moves the derivatives. Give a new row the facts of the method that is most like it.

mod cells;
mod common;
mod fact;
mod iterators;
mod numbers;
mod options;
mod row;
mod sequences;
mod text;

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::float_method::FloatMethod;
pub use fact::Fact;
use row::Row;
pub use row::{Argument, Receiver, Template};

const TABLES: [&[Row]; 7] = [
    cells::ROWS,
    common::ROWS,
    iterators::ROWS,
    numbers::ROWS,
    options::ROWS,
    sequences::ROWS,
    text::ROWS,
];

fn rows(name: &str) -> &'static [&'static Row] {
    static BY_NAME: LazyLock<HashMap<&str, Vec<&Row>>> = LazyLock::new(|| {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for row in TABLES.into_iter().flatten() {
            for &name in row.names {
                by_name.entry(name).or_default().push(row);
            }
        }
        by_name
    });
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

/// What Rust's habits of naming tell, of any method.
fn by_convention(name: &str, fact: Fact) -> bool {
    match fact {
        Fact::Predicate | Fact::OnlyReads => name.starts_with("is_") || name.starts_with("has_"),
        Fact::PassesBorrow => name.ends_with("_mut"),
        Fact::OnlyOfOptional => name.starts_with("unwrap"),
        Fact::Integer => name.starts_with("saturating_") || name.starts_with("wrapping_"),
        Fact::NamedAsIterator => name.ends_with("_iter") || name.starts_with("iter_"),
        Fact::WritesCell(2) => name.starts_with("fetch_"),
        _ => false,
    }
}

/// What the tables that the runtime shares tell.
fn by_other_tables(name: &str, fact: Fact) -> bool {
    macro_rules! has_name {
        ($($own:ident)*) => { [$(stringify!($own)),*].contains(&name) };
    }
    match fact {
        Fact::OnlyReads => FloatMethod::of_std(name).is_some(),
        Fact::HasDecoy => crate::decoyed_methods!(has_name),
        _ => false,
    }
}

impl Fact {
    pub fn holds_for(self, name: &(impl ToString + ?Sized)) -> bool {
        let name = name.to_string();
        let is_in = |row: &&Row| row.facts.iter().any(|fact| fact.implies(self));
        rows(&name).iter().any(is_in) || by_convention(&name, self) || by_other_tables(&name, self)
    }
}

/// Each name that has a row, with what its templates apply to.
pub fn all() -> impl Iterator<Item = (&'static str, Option<Receiver>)> {
    let of = |row: &'static Row| {
        let receiver = row.template.as_ref().map(|own| own.on);
        row.names.iter().map(move |&name| (name, receiver))
    };
    TABLES.into_iter().flatten().flat_map(of)
}

impl Template {
    /// The template for a call with `arity` arguments, on one of `receivers`.
    pub fn find(name: &str, arity: usize, receivers: &[Receiver]) -> Option<&'static Template> {
        let mut templates = rows(name).iter().flat_map(|row| &row.template);
        templates.find(|it| it.operands.len() == arity && receivers.contains(&it.on))
    }
}

/// The number of arguments, after the receiver, of a method from floats to a float.
pub fn float_method_arity(name: &str) -> Option<usize> {
    FloatMethod::of_std(name).map(|own| own.arity)
}

pub fn is_float_method(name: &proc_macro2::Ident) -> bool {
    float_method_arity(&name.to_string()).is_some()
}
