//! Which of the crate's impls an operator reaches.

use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Function, Value};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::source::Base;

impl<'a> Evaluator<'a> {
    /// The method of std's operator trait `name` that the crate implements for these operands.
    pub fn operator_method(
        &mut self,
        name: &str,
        method: &str,
        left: &Value<'a>,
        right: Option<&Value<'a>>,
    ) -> Outcome<Function<'a>> {
        let operands = [Some(left), right].into_iter().flatten();
        let operands = Vec::from_iter(operands.map(|own| self.type_of(own)));
        self.method_of_std_trait(name, method, &operands)
    }

    /// `operands` are `Self`, and then any argument of the trait.
    pub fn method_of_std_trait(
        &mut self,
        name: &str,
        method: &str,
        operands: &[TypeId],
    ) -> Outcome<Function<'a>> {
        let missing = || {
            decline(&format!(
                "it uses `{name}` on types whose impl is not written out in this crate"
            ))
        };
        let mut found = Vec::new();
        for block in self.source.impls() {
            if block.std_trait() != Some(name)
                || !self.has_base(operands[0], block.borrows, &block.base)
            {
                continue;
            }
            let (borrows, base) = self.operand_of(block)?;
            if operands
                .get(1)
                .is_none_or(|&right| self.has_base(right, borrows, &base))
            {
                found.push((block, [block.base.clone(), base]));
            }
        }
        let [(block, bases)] = &found[..] else {
            return Err(missing());
        };
        // No other impl can overlap one that surely fits. The type of the items is not known here.
        let surely_fits = name != "FromIterator"
            && operands
                .iter()
                .zip(bases)
                .all(|(&ty, base)| self.surely_is(self.referent(ty), base));
        let mut owners = operands
            .iter()
            .map(|&ty| self.own_type(self.referent(ty)).map(|own| &*own.name));
        // An index of another type is noticed in the call.
        let is_checked_later = name.starts_with("Index") && self.surely_applies(block);
        let may_have_another = owners.any(|owner| {
            self.source.survey.may_implement(owner, name)
                || !is_checked_later
                    && owner.is_some_and(|own| self.source.survey.may_be_extended(own))
        });
        let member = self
            .source
            .member_of(block, method)
            .filter(|_| surely_fits || !may_have_another);
        member.and_then(Function::of_member).ok_or_else(missing)
    }

    fn has_base(&self, ty: TypeId, borrows: usize, base: &Base) -> bool {
        match (self.types.shape(ty), borrows) {
            (
                &Shape::Reference {
                    target,
                    is_exclusive: false,
                },
                1..,
            ) => self.has_base(target, borrows - 1, base),
            (_, 0) => self.may_be(ty, base),
            _ => false,
        }
    }

    fn surely_is(&self, ty: TypeId, base: &Base) -> bool {
        match (self.types.shape(ty), base) {
            (Shape::Scalar(_), Base::Scalar(_)) => true,
            // A literal becomes an `f64` if several impls would take it.
            (Shape::Number(_), Base::Scalar(own)) => own.name() == "f64",
            (_, Base::Own(key)) => self.own_type(ty).is_some() && !self.has_instances(key),
            _ => false,
        }
    }
}
