//! The methods of numbers that are one operation each. The library has the others.

use crate::among;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::Value;
use crate::evaluate::{Evaluator, Outcome};
use crate::ir::{Op, Rule, Scalar, Var};

/// The type of an argument or a result, given the receiver's.
#[derive(Clone, Copy)]
enum Typed {
    Same,
    Signed,
    Unsigned,
    As(Scalar),
}

const BOOL: Typed = Typed::As(Scalar::Bool);
const BITS: Typed = Typed::As(Scalar::Int("u32"));

/// Those of integers that never panic, with the types of their argument and their result.
const OF_INTEGERS: [(&str, Typed, Typed); 8] = [
    (
        "min max signum saturating_add saturating_sub saturating_mul saturating_neg saturating_abs wrapping_neg \
         wrapping_abs swap_bytes reverse_bits midpoint",
        Typed::Same,
        Typed::Same,
    ),
    (
        "rotate_left rotate_right wrapping_pow saturating_pow wrapping_shl wrapping_shr unbounded_shl unbounded_shr",
        BITS,
        Typed::Same,
    ),
    (
        "trailing_zeros leading_zeros trailing_ones leading_ones count_ones count_zeros",
        Typed::Same,
        BITS,
    ),
    (
        "is_power_of_two is_positive is_negative is_multiple_of",
        Typed::Same,
        BOOL,
    ),
    (
        "abs_diff unsigned_abs cast_unsigned",
        Typed::Same,
        Typed::Unsigned,
    ),
    ("cast_signed", Typed::Same, Typed::Signed),
    (
        "wrapping_add_signed wrapping_sub_signed saturating_add_signed saturating_sub_signed",
        Typed::Signed,
        Typed::Same,
    ),
    (
        "wrapping_add_unsigned wrapping_sub_unsigned saturating_add_unsigned saturating_sub_unsigned",
        Typed::Unsigned,
        Typed::Same,
    ),
];
/// Those that panic where their `checked_` forms have no result.
const PARTIAL: [(&str, &str, Typed); 7] = [
    ("div_euclid", "checked_div_euclid", Typed::Same),
    ("rem_euclid", "checked_rem_euclid", Typed::Same),
    (
        "next_power_of_two",
        "checked_next_power_of_two",
        Typed::Same,
    ),
    ("next_multiple_of", "checked_next_multiple_of", Typed::Same),
    ("ilog", "checked_ilog", BITS),
    ("ilog2", "checked_ilog2", BITS),
    ("ilog10", "checked_ilog10", BITS),
];
/// The library asks for one of these as `__fits_add` and so on.
const CHECKED: [&str; 9] = [
    "checked_add",
    "checked_sub",
    "checked_mul",
    "checked_div",
    "checked_pow",
    "checked_neg",
    "checked_abs",
    "checked_add_signed",
    "checked_sub_signed",
];

const ONLY_SIGNED: &str = "abs signum is_positive is_negative unsigned_abs saturating_neg saturating_abs wrapping_abs checked_abs cast_unsigned \
    wrapping_add_unsigned wrapping_sub_unsigned saturating_add_unsigned saturating_sub_unsigned";
const ONLY_UNSIGNED: &str = "div_ceil next_multiple_of is_multiple_of is_power_of_two next_power_of_two cast_signed \
    checked_add_signed checked_sub_signed wrapping_add_signed wrapping_sub_signed saturating_add_signed saturating_sub_signed";

/// On the wrong kind of integer, it is some trait's method.
pub struct OneSidedCall {
    ty: TypeId,
    name: String,
    at: Option<proc_macro2::Span>,
}

fn signature(class: Class, name: &str) -> Option<(Op, Typed, Typed)> {
    use Typed::Same;
    let method = |name: &str| Op::Method(name.into());
    Some(match (class, name) {
        // The library reaches every rule through the prefix.
        (Class::Float, _)
            if let Some(rule) = Rule::named(name.trim_start_matches("__"))
                .filter(|rule| rule.is_method_of_std() || name.starts_with("__")) =>
        {
            let argument = if name == "powi" {
                Typed::As(Scalar::Int("i32"))
            } else {
                Same
            };
            (Op::Rule(rule), argument, Same)
        }
        (Class::Float, _)
            if among(
                name,
                "is_nan is_finite is_infinite is_normal is_subnormal is_sign_negative is_sign_positive",
            ) =>
        {
            (method(name), Same, BOOL)
        }
        (Class::Float | Class::Any, _) => return None,
        (_, "wrapping_add") => (Op::Add, Same, Same),
        (_, "wrapping_sub") => (Op::Subtract, Same, Same),
        (_, "wrapping_mul") => (Op::Multiply, Same, Same),
        (_, "abs") => (method("wrapping_abs"), Same, Same),
        (_, "pow") => (method("wrapping_pow"), BITS, Same),
        (_, "__isqrt") => (method("isqrt"), Same, Same),
        _ if let Some(&(_, checked, result)) = PARTIAL.iter().find(|own| own.0 == name) => {
            (Op::Checked(checked), Same, result)
        }
        _ if let Some(operation) = name.strip_prefix("__fits_") => {
            let checked = CHECKED.into_iter().find(|own| own.ends_with(operation))?;
            (
                Op::Fits(checked),
                match operation {
                    "pow" => BITS,
                    "add_signed" | "sub_signed" => Typed::Signed,
                    _ => Same,
                },
                BOOL,
            )
        }
        _ => {
            let &(_, argument, result) = OF_INTEGERS.iter().find(|own| among(name, own.0))?;
            (method(name), argument, result)
        }
    })
}

impl<'a> Evaluator<'a> {
    pub fn note_if_one_sided(&mut self, ty: TypeId, name: &str) {
        if self.is_in_users_code() && (among(name, ONLY_SIGNED) || among(name, ONLY_UNSIGNED)) {
            self.pending.one_sided_calls.push(OneSidedCall {
                ty,
                name: name.to_owned(),
                at: self.at,
            });
        }
    }

    pub fn check_one_sided_calls(&self) -> Result<(), String> {
        let is_wrong = |call: &&OneSidedCall| matches!(self.types.settled(call.ty), Some(Scalar::Int(own)) if own.starts_with('i') != among(&call.name, ONLY_SIGNED));
        match self.pending.one_sided_calls.iter().find(is_wrong) {
            Some(OneSidedCall { name, at, .. }) => Err(self.located(
                *at,
                &format!("std has no `{name}` for this type of integer"),
            )),
            None => Ok(()),
        }
    }

    pub fn is_primitive(&self, ty: TypeId, name: &str) -> bool {
        self.types
            .class(ty)
            .and_then(|class| signature(class, name))
            .is_some()
    }

    pub fn primitive(
        &mut self,
        receiver: Var,
        name: &str,
        args: &[Value<'a>],
    ) -> Outcome<Option<Var>> {
        let ty = self.var_types[receiver.0];
        let class = self.types.class(ty);
        let Some((op, argument, result)) = class.and_then(|class| signature(class, name)) else {
            return Ok(None);
        };
        let (Some(argument), Some(result)) = (self.typed(argument, ty), self.typed(result, ty))
        else {
            return Ok(None);
        };
        let mut operands = vec![receiver];
        for arg in args {
            let operand = arg.scalar()?;
            self.types.unify(argument, self.var_types[operand.0])?;
            operands.push(operand);
        }
        match (class, name, &op) {
            (Some(Class::Integer), "abs", _) => self.may_overflow("checked_abs", &operands)?,
            (Some(Class::Integer), "pow", _) => self.may_overflow("checked_pow", &operands)?,
            (_, _, Op::Checked(checked)) => self.require_fit(checked, &operands)?,
            _ => {}
        }
        Ok(Some(self.define(result, op, &operands)))
    }

    fn typed(&mut self, typed: Typed, receiver: TypeId) -> Option<TypeId> {
        let scalar = match (typed, self.types.shape(receiver)) {
            (Typed::Same, _) => return Some(receiver),
            (Typed::As(scalar), _) => scalar,
            (Typed::Signed, Shape::Scalar(own)) => {
                Scalar::named(&format!("i{}", &own.name()[1..]))?
            }
            (Typed::Unsigned, Shape::Scalar(own)) => {
                Scalar::named(&format!("u{}", &own.name()[1..]))?
            }
            (Typed::Signed | Typed::Unsigned, _) => return None,
        };
        Some(self.types.scalar(scalar))
    }
}
