//! The code of operations.

use std::collections::BTreeMap;

use super::{Emitter, name};
use crate::ir::{Expense, Expr, Form, Op, Rule, Scalar, Stmt, Type, Var, walk};

/// An array with one element for each lane.
pub fn each_lane(lanes: usize, element: impl Fn(usize) -> String) -> String {
    format!(
        "[{}]",
        (0..lanes).map(element).collect::<Vec<_>>().join(", ")
    )
}

/// One number of what the table's row gives for `args`.
fn partial(rule: Rule, position: usize, args: &[String]) -> String {
    let row = format!("__rt::rules::{}({})", rule.name, args.join(", "));
    match rule.form {
        Form::Number => format!("{row}.{position}"),
        Form::Ratio => format!("{row}.{}.{}", position / 2, position % 2),
        Form::Reciprocal => format!("{row}.{position}.0"),
    }
}

fn uses(var: Var, block: &[Stmt]) -> usize {
    let mut uses = 0;
    walk(block, &mut |stmt| {
        uses += usize::from(stmt.operands().contains(&var))
    });
    uses
}

impl Emitter<'_> {
    pub(super) fn expr(&self, ty: Type, expr: &Expr) -> String {
        let (op, args) = (&expr.op, &expr.args[..]);
        if let Some(slot) = expr.slot() {
            return self.read(ty, &slot);
        }
        let operand = args.last().map_or(ty, |&last| self.tables[last].ty);
        let call = |function: &str| format!("__f::{function}(__isa, {})", self.list(args));
        match op {
            Op::Length(array) if self.tables[*array].is_array() => {
                format!("{}.len()", name(*array))
            }
            Op::Splat => format!("[{}; {}]", self.var(args[0]), ty.lanes),
            Op::Ramp => each_lane(ty.lanes, |lane| {
                format!("{}.wrapping_add({lane})", self.var(args[0]))
            }),
            Op::Slide(by) => each_lane(ty.lanes, |lane| {
                self.lane(args[(lane + by) / ty.lanes], (lane + by) % ty.lanes)
            }),
            Op::First => self.lane(args[0], 0),
            Op::Total if ty.is_float() => call("total"),
            Op::Total => (0..operand.lanes)
                .map(|lane| self.lane(args[0], lane))
                .reduce(|sum, lane| format!("{sum}.wrapping_add({lane})"))
                .unwrap_or_default(),
            Op::Any => call("any"),
            Op::Vanishes if operand.is_wide() => call("vanishes"),
            _ if !ty.is_wide() => self.in_lane(ty.scalar, op, args, 0),
            Op::Add if ty.is_float() => call("add"),
            Op::Subtract if ty.is_float() => call("subtract"),
            Op::Multiply if ty.is_float() => call("multiply"),
            Op::Chain => call("chain"),
            Op::Select if ty.is_float() && self.tables[args[0]].ty.is_wide() => call("select"),
            Op::Rule(rule)
                if op.expense() == Expense::Polynomial
                    || rule.name == "div"
                    || *rule == Rule::QUOTIENT =>
            {
                call(rule.name)
            }
            Op::Partial(
                Rule {
                    name: name @ ("sin" | "cos"),
                    ..
                },
                _,
            ) => format!("__f::slope_of_{name}(__isa, {})", self.var(args[0])),
            _ => each_lane(ty.lanes, |lane| self.in_lane(ty.scalar, op, args, lane)),
        }
    }

    /// A product that is only summed over its lanes fuses with that sum, and needs one check for the zero rule.
    pub(super) fn merge_totals(&self, block: &[Stmt], lines: &mut [String]) {
        let mut products = BTreeMap::new();
        let fuses = |var: &Var, expr: &Expr| {
            self.is_backward && expr.op == Op::Multiply && self.tables[*var].ty.is_float()
        };
        for (position, stmt) in block.iter().enumerate() {
            match stmt {
                Stmt::Let(var, expr) if expr.op == Op::Chain || fuses(var, expr) => {
                    _ = products.insert(*var, (position, expr))
                }
                Stmt::Let(
                    var,
                    Expr {
                        op: Op::Total,
                        args,
                    },
                ) if let Some(&(line, product)) = products.get(&args[0])
                    && uses(args[0], block) == 1 =>
                {
                    lines[line].clear();
                    lines[position] = format!(
                        "let {} = __f::{}(__isa, {});\n",
                        self.var(*var),
                        if product.op == Op::Chain {
                            "total_of_chain"
                        } else {
                            "dot"
                        },
                        self.list(&product.args)
                    );
                }
                _ => {}
            }
        }
    }

    fn in_lane(&self, scalar: Scalar, op: &Op, args: &[Var], lane: usize) -> String {
        let codes: Vec<String> = args.iter().map(|&arg| self.lane(arg, lane)).collect();
        let is_int = matches!(scalar, Scalar::Int(_));
        let infix = |mark: &str| format!("{} {mark} {}", codes[0], codes[1]);
        let method = |name: &str| format!("{}.{name}({})", codes[0], codes[1..].join(", "));
        match op {
            Op::Add if is_int => method("wrapping_add"),
            Op::Subtract if is_int => method("wrapping_sub"),
            Op::Multiply if is_int => method("wrapping_mul"),
            Op::Negate if is_int => method("wrapping_neg"),
            Op::Divide => method("checked_div") + ".unwrap_or(0)",
            Op::Remainder => method("checked_rem") + ".unwrap_or(0)",
            Op::ShiftLeft => format!("{}.wrapping_shl({} as u32)", codes[0], codes[1]),
            Op::ShiftRight => format!("{}.wrapping_shr({} as u32)", codes[0], codes[1]),
            Op::Add => infix("+"),
            Op::Subtract => infix("-"),
            Op::Multiply => infix("*"),
            Op::And => infix("&"),
            Op::Or => infix("|"),
            Op::Xor => infix("^"),
            Op::Less => infix("<"),
            Op::LessOrEqual => infix("<="),
            Op::Equal => infix("=="),
            Op::Negate => format!("-{}", codes[0]),
            Op::Not => format!("!{}", codes[0]),
            Op::Vanishes => format!("{} == 0.0", codes[0]),
            Op::Select => format!("if {} {{ {} }} else {{ {} }}", codes[0], codes[1], codes[2]),
            Op::Cast
                if self.tables[args[0]].ty.scalar == Scalar::Bool && scalar != Scalar::Bool =>
            {
                format!("{} as u8 as {}", codes[0], scalar.name())
            }
            Op::Cast => format!("{} as {}", codes[0], scalar.name()),
            Op::Chain if !self.has_zero_rule => infix("*"),
            Op::Chain => format!("__f::single_chain({}, {})", codes[0], codes[1]),
            Op::Rule(Rule::WITH_SLOPE) => codes[0].clone(),
            Op::Rule(Rule::QUOTIENT) => format!("__f::single_quotient({})", codes.join(", ")),
            Op::Rule(rule) if rule.name == "div" => infix("/"),
            Op::Rule(rule) if rule.name == "rem" => infix("%"),
            Op::Rule(rule) if !rule.is_method_of_std() => {
                format!("__rt::{}({})", rule.name, codes[0])
            }
            // std's panics at bounds in the wrong order, which a lane that is masked off may have.
            Op::Rule(rule) if rule.name == "clamp" => format!("__f::clamp({})", codes.join(", ")),
            Op::Rule(rule) => method(rule.name),
            Op::Method(name) => method(name),
            Op::Fits(name) => method(name) + ".is_some()",
            Op::Checked(name) => method(name) + ".unwrap_or(0)",
            Op::Foreign(path) | Op::Function(path) => format!("{path}({})", codes.join(", ")),
            Op::Partial(rule, position) => partial(*rule, *position, &codes),
            Op::Curvature(rule, position) => {
                let (values, tangents) = codes.split_at(codes.len() / 2);
                let pair = |((value, tangent), &arg): ((&String, &String), &Var)| {
                    if self.tables[arg].ty.is_float() {
                        format!("__rt::Pair::new({value}, {tangent})")
                    } else {
                        value.clone()
                    }
                };
                let pairs: Vec<_> = values.iter().zip(tangents).zip(args).map(pair).collect();
                format!("({}).tangent", partial(*rule, *position, &pairs))
            }
            Op::Length(input) => self.length(*input, args, lane),
            _ => codes[0].clone(),
        }
    }
}
