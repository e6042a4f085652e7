//! Whether a method call runs the method that was found for it. Rust tries the receiver's type, then a
//! borrow of it, and only then what it points to; a trait's method at any earlier step wins.

use quote::ToTokens;

use super::call::Passing;
use super::method::is_of_std;
use super::names::bounds;
use super::path::Function;
use super::types::{Class, Shape};
use super::value::{Place, Value};
use super::{Evaluator, Outcome, Stop, decline};
use crate::among;
use crate::ir::Var;
use crate::source::{Impl, words};

/// A method of a number that was called on a reference to it.
pub struct BorrowedNumberCall {
    pub borrow: String,
    pub name: String,
    pub operands: Vec<Var>,
}

pub fn contested(name: &str) -> Stop {
    decline(&format!(
        "`{name}` may be another method of that name, such as a trait's"
    ))
}

impl<'a> Evaluator<'a> {
    /// How many of the crate's impls may give `owner`, or else a type of std, a method `name` here.
    pub(super) fn rivals(&self, owner: Option<&str>, name: &str) -> usize {
        let sees_all = self.is_in_generic_code() || self.scope.has_imports();
        self.survey
            .trait_methods(owner, name, &|own| sees_all || self.module.may_see(own))
    }

    /// Where a value's type may be a parameter, whose methods are those of its bounds.
    fn is_in_generic_code(&self) -> bool {
        let is_generic = |function: &Function| {
            function.block.is_some_and(|block| block.trait_.is_some())
                || !bounds(function).is_empty()
        };
        let users = |function: &&Function| std::ptr::eq(function.scope.module, self.module);
        self.calls.iter().filter(users).any(is_generic)
    }

    /// The references around what `place` leads to, outermost first.
    pub(super) fn borrows(&mut self, place: &Place<'a>) -> Outcome<Vec<&'static str>> {
        let Some(target) = self.dereference(place)? else {
            return Ok(Vec::new());
        };
        let is_exclusive = matches!(self.read(place)?, Value::Exclusive(_));
        Ok([
            vec![if is_exclusive { "&mut " } else { "&" }],
            self.borrows(&target)?,
        ]
        .concat())
    }

    /// For a call in the user's code, whose receiver is written with these `borrows`.
    pub(super) fn check_receiver(
        &mut self,
        receiver: &Place<'a>,
        borrows: &[&str],
        name: &str,
        args: &[Value<'a>],
    ) -> Outcome<()> {
        let target = self.peel(receiver.clone())?;
        let value = self.read(&target)?;
        let owner = self.owner(&value);
        if value.is_iterator() && borrows.contains(&"&mut ") {
            return Err(decline("it resumes an iterator"));
        }
        if !is_of_std(&owner) {
            return match self.inherent_method(&owner, name) {
                Some(method) => self.rule_out_rivals(&owner, name, borrows, method.passing()),
                // A trait's method has a witness of its own.
                None if self.traits_declare(name) => Ok(()),
                None if self.survey.inherent_methods(&owner, name) > 0 => Err(contested(name)),
                None if self.rivals(Some(&owner), name) > 1 => Err(contested(name)),
                None => Ok(()),
            };
        }
        // These are found at the same step as a rival, which would lose or be ambiguous.
        let is_of_trait = among(name, "clone to_owned into cmp partial_cmp total_cmp to_f64")
            || owner == "integer" && among(name, "min max clamp");
        // A number's own method is found at the first step, or else a witness tells.
        let is_certain =
            among(&owner, "float integer") && !is_of_trait && !self.is_in_generic_code();
        if !is_certain && self.rivals(None, name) > 0 {
            return Err(contested(name));
        }
        match value {
            Value::Scalar(number) if !is_of_trait => {
                self.must_be_settled
                    .push((self.var_types[number.0], Class::Integer));
                let operands = args.iter().map(|arg| arg.scalar().ok());
                let operands: Option<_> = [Some(number)].into_iter().chain(operands).collect();
                if let (Some(operands), false) = (operands, borrows.is_empty() || owner == "bool") {
                    self.borrowed_number_calls.push(BorrowedNumberCall {
                        borrow: borrows.concat(),
                        name: name.to_owned(),
                        operands,
                    });
                }
            }
            Value::Array(..) | Value::Sequence(_) => self.assumptions.reaches_slice(name),
            _ => {}
        }
        Ok(())
    }

    /// Whether the crate may have an impl of the operator trait `name` that fits better than `found`'s,
    /// and differs from it only in a type's arguments or in the type of a literal.
    pub(super) fn may_have_closer_impl(
        &mut self,
        name: &str,
        found: &Function,
        operands: &[&Value<'a>],
    ) -> bool {
        let Some(block) = found.block else {
            return true;
        };
        let header = words(
            [
                block
                    .trait_
                    .as_ref()
                    .map(|(path, _)| path)
                    .to_token_stream(),
                block.self_ty.to_token_stream(),
            ]
            .into_iter()
            .collect(),
        );
        let has = |word: &str| header.iter().any(|own| own == word);
        // A literal becomes an `f64` if several impls would take it.
        let has_literal =
            !has("f64") && operands.iter().any(|operand| self.has_open_number(operand));
        let is_generic = |word: &String| {
            self.generics_of(word)
                .is_some_and(|generics| !generics.params.is_empty())
        };
        let has_arguments = header.iter().any(is_generic);
        let Some(owner) = header.iter().find(|word| self.module.declares(word)) else {
            return true;
        };
        let is_alike = |other: &&Impl| {
            other.trait_name.as_deref() == Some(name) && other.header.contains(owner)
        };
        (has_literal || has_arguments)
            && self.survey.impls.iter().filter(is_alike).count() > self.module.impls_of(name, owner)
    }

    /// `None` unless the module has a struct or an enum of this name.
    pub(super) fn generics_of(&self, owner: &str) -> Option<&'a syn::Generics> {
        match self.module.item(owner)? {
            syn::Item::Struct(item) => Some(&item.generics),
            syn::Item::Enum(item) => Some(&item.generics),
            _ => None,
        }
    }

    fn has_open_number(&self, value: &Value<'a>) -> bool {
        match value {
            Value::Scalar(number) => {
                matches!(self.types.shape(self.var_types[number.0]), Shape::Number(_))
            }
            Value::Record(_, parts) => parts.iter().any(|part| self.has_open_number(part)),
            Value::Shared(target) => self.has_open_number(target),
            _ => false,
        }
    }

    /// For an inherent method of the struct or enum `owner`.
    fn rule_out_rivals(
        &mut self,
        owner: &str,
        name: &str,
        borrows: &[&str],
        passing: Passing,
    ) -> Outcome<()> {
        if self.rivals(Some(owner), name) > 0 {
            return Err(contested(name));
        }
        let own = match passing {
            Passing::Value => "",
            Passing::Shared => "&",
            Passing::Exclusive => "&mut ",
        };
        let receivers = (0..=borrows.len()).map(|peeled| borrows[peeled..].concat());
        let steps =
            receivers.flat_map(|ty| ["", "&", "&mut "].map(|borrow| format!("{borrow}{ty}")));
        let earlier: Vec<String> = steps.take_while(|step| step != own).collect();
        let generics = self.generics_of(owner).ok_or_else(|| contested(name))?;
        self.assumptions
            .has_no_rival(owner, generics, &earlier, name);
        Ok(())
    }
}
