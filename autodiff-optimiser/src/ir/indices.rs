//! Index arithmetic as sums of multiples.

use std::collections::BTreeMap;

use super::{Definitions, Op, Tables, Type, Var};

/// A `usize`, modulo its range.
#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    pub constant: i64,
    pub terms: BTreeMap<Var, i64>,
}

/// How an integer changes from one iteration of a loop to the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Slope {
    Known(i64),
    /// By the same amount each time.
    Steady,
    Irregular,
}

impl Linear {
    pub fn of(var: Var, tables: &Tables, definitions: &Definitions) -> Linear {
        if let Some(number) = tables.whole(var) {
            return Linear {
                constant: number as i64,
                ..Linear::default()
            };
        }
        let expr = definitions
            .get(var)
            .filter(|_| tables[var].ty == Type::INDEX);
        expr.and_then(|expr| Linear::of_operation(&expr.op, &expr.args, tables, definitions))
            .unwrap_or_else(|| Linear {
                constant: 0,
                terms: [(var, 1)].into(),
            })
    }

    pub fn of_operation(
        op: &Op,
        args: &[Var],
        tables: &Tables,
        definitions: &Definitions,
    ) -> Option<Linear> {
        let of = |position: usize| Linear::of(args[position], tables, definitions);
        let times = |position, factor: u64| Linear::default().plus(&of(position), factor as i64);
        match op {
            Op::Add => Some(of(0).plus(&of(1), 1)),
            Op::Subtract => Some(of(0).plus(&of(1), -1)),
            Op::Multiply if let Some(factor) = tables.whole(args[0]) => Some(times(1, factor)),
            Op::Multiply if let Some(factor) = tables.whole(args[1]) => Some(times(0, factor)),
            _ => None,
        }
    }

    pub fn plus(mut self, other: &Linear, factor: i64) -> Linear {
        self.constant = self
            .constant
            .wrapping_add(other.constant.wrapping_mul(factor));
        for (&var, multiple) in &other.terms {
            let sum = self.terms.entry(var).or_default();
            *sum = sum.wrapping_add(multiple.wrapping_mul(factor));
        }
        self.terms.retain(|_, multiple| *multiple != 0);
        self
    }
}

impl Slope {
    /// `is_fixed` tells the variables that are the same in the iterations concerned.
    pub fn of(
        var: Var,
        counter: Var,
        is_fixed: &dyn Fn(Var) -> bool,
        tables: &Tables,
        definitions: &Definitions,
    ) -> Slope {
        let of = |var| Slope::of(var, counter, is_fixed, tables, definitions);
        let mut slope = Slope::Known(0);
        for (term, multiple) in Linear::of(var, tables, definitions).terms {
            let product = definitions
                .get(term)
                .filter(|expr| expr.op == Op::Multiply && tables[term].ty == Type::INDEX);
            let is_steady = |a: Var, b: Var| is_fixed(a) && of(b) != Slope::Irregular;
            slope = match (slope, product.map(|product| &product.args[..])) {
                (Slope::Known(sum), _) if term == counter => Slope::Known(sum + multiple),
                _ if term == counter || is_fixed(term) => slope,
                (_, Some(&[a, b])) if is_steady(a, b) || is_steady(b, a) => Slope::Steady,
                _ => return Slope::Irregular,
            };
        }
        slope
    }
}
