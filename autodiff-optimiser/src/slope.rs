//! The derivative of a rule by one argument, and how a tangent or an adjoint meets it.

use crate::ir::{Block, Form, Literal, Op, Products, Reads, Rule, Tables, Var};

/// One or two steps that multiply a number by the derivative. A ratio is never worked out, since it may
/// overflow where the product does not.
#[derive(Clone)]
pub struct Slope {
    /// Each is an operation and its second argument: a numerator, then a denominator.
    steps: Vec<(Op, Var)>,
}

impl Slope {
    /// Of `rule` by the argument at `position`. `values` are the arguments and then the result.
    pub fn of(
        tables: &mut Tables,
        code: &mut Block,
        rule: Rule,
        position: usize,
        values: &[Var],
        products: Products,
    ) -> Slope {
        let (numerator, denominator) = match (rule.name, position, values) {
            ("div" | "quotient", 0, &[_, divisor, _]) | ("ln", 0, &[divisor, _]) => {
                (None, Some(divisor))
            }
            ("div" | "quotient" | "recip", _, &[.., divisor, result]) => (
                Some(tables.apply(code, Op::Negate, &[result])),
                Some(divisor),
            ),
            ("with_slope", 0, _) => (None, None),
            ("with_slope", 1, &[_, _, slope, _]) => (Some(slope), None),
            ("with_slope", _, &[value, ..]) => (Some(tables.zero(tables[value].ty)), None),
            ("powi", _, &[_, exponent, _]) if tables.whole(exponent).is_some() => (
                Some(partial(tables, code, Rule::NATURAL_POWER, 0, values)),
                None,
            ),
            _ if rule.form == Form::Reciprocal => {
                (None, Some(partial(tables, code, rule, position, values)))
            }
            _ if rule.form == Form::Ratio => (
                Some(partial(tables, code, rule, 2 * position, values)),
                Some(partial(tables, code, rule, 2 * position + 1, values)),
            ),
            _ => (Some(partial(tables, code, rule, position, values)), None),
        };
        // A division by zero is rare, and the result shows it. So it needs no zero rule where products have none.
        let is_plain = products == Products::Quick
            && crate::among(rule.name, "div recip")
            && !tables[values[values.len() - 1]].speculative;
        let times = if is_plain { Op::Multiply } else { Op::Chain };
        let division = denominator.map(|divisor| match products {
            Products::Careful => (Op::Rule(Rule::QUOTIENT), divisor),
            // A reciprocal can be shared or leave a loop, and if it overflows the gradient shows that.
            Products::Quick => {
                let one = tables.literal(tables[divisor].ty, Literal::Whole(1));
                (
                    times.clone(),
                    tables.apply(code, Op::Rule(Rule::DIVISION), &[one, divisor]),
                )
            }
        });
        let product = numerator.map(|factor| (times, factor));
        Slope {
            steps: product.into_iter().chain(division).collect(),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Var> {
        self.steps.iter().map(|&(_, value)| value)
    }

    pub fn map_values(mut self, mut change: impl FnMut(Var) -> Var) -> Slope {
        for (_, value) in &mut self.steps {
            *value = change(*value);
        }
        self
    }

    /// The numerator goes first. It is of the result's size, so the product is of the size of the function's own result.
    pub fn pull(&self, tables: &mut Tables, code: &mut Block, adjoint: Var) -> Var {
        self.steps
            .iter()
            .fold(adjoint, |number, step| take(tables, code, number, step))
    }

    /// The denominator goes first. It is of the argument's size, so the quotient is a relative change.
    pub fn push(&self, tables: &mut Tables, code: &mut Block, tangent: Var) -> Var {
        self.steps
            .iter()
            .rfold(tangent, |number, step| take(tables, code, number, step))
    }
}

fn take(tables: &mut Tables, code: &mut Block, number: Var, (op, value): &(Op, Var)) -> Var {
    tables.apply(code, op.clone(), &[number, *value])
}

fn partial(
    tables: &mut Tables,
    code: &mut Block,
    rule: Rule,
    position: usize,
    values: &[Var],
) -> Var {
    let (mut given, last) = (values.to_vec(), values.len() - 1);
    let ty = tables[values[last]].ty;
    // NaN, so that a rule which does look at it cannot go unnoticed.
    let ignored = tables.text(ty, &format!("{}::NAN", ty.scalar.name()));
    match rule.reads {
        Reads::Result => given[0] = ignored,
        Reads::Arguments => given[last] = ignored,
        Reads::Nothing | Reads::Both => {}
    }
    tables.define(code, ty, Op::Partial(rule, position), &given)
}
