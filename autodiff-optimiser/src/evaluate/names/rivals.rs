//! Whether a method call runs the method that was found for it. Rust tries the receiver's type, then a
//! borrow of it, and only then what it points to; a trait's method at any earlier step wins.

use quote::ToTokens;
use syn::FnArg;

use crate::among;
use crate::assumptions::Venue;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::{Function, Place, Value};
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{Scalar, Var};
use crate::source::{Base, Entry, Member, MemberItem};

/// A method of a number that was called on a reference to it.
pub struct BorrowedNumberCall {
    pub venue: Venue,
    pub borrow: String,
    pub name: String,
    pub operands: Vec<Var>,
}

pub fn contested(name: &str) -> Stop {
    decline(&format!(
        "`{name}` may be another method of that name, such as a trait's"
    ))
}

/// The references that Rust tries around a receiver that has `borrows`, in order.
pub fn steps(borrows: &[&str]) -> impl Iterator<Item = String> {
    let receivers = (0..=borrows.len()).map(|peeled| borrows[peeled..].concat());
    receivers.flat_map(|ty| ["", "&", "&mut "].map(|borrow| format!("{borrow}{ty}")))
}

impl<'a> Evaluator<'a> {
    /// Whether one of the crate's traits may give a type of std a method `name` here.
    pub fn has_rival(&self, ty: TypeId, name: &str) -> bool {
        let (found, unread) = self.candidates(ty, name);
        // The orphan rule keeps std's traits off std's types, unless the crate's own are their arguments.
        unread > 0
            || found
                .iter()
                .filter(|own| own.block.of_trait.is_some() && own.block.std_trait().is_none())
                .any(|&own| !self.only_forwards(own, ty))
    }

    /// Whether it is a method of a float that just calls the float's own, as in a crate's trait for scalars.
    fn only_forwards(&self, member: Member, ty: TypeId) -> bool {
        let (Base::Scalar(Scalar::Float(float)), Some(method)) =
            (&member.block.base, Function::of_member(member))
        else {
            return false;
        };
        let (name, survey) = (method.signature.ident.to_string(), &self.source.survey);
        let text = |code: &dyn ToTokens| {
            code.to_token_stream()
                .to_string()
                .replace([' ', '{', '}'], "")
        };
        let others = method
            .signature
            .inputs
            .iter()
            .filter_map(|input| match input {
                FnArg::Typed(typed) => Some(format!(",{}", text(&typed.pat))),
                FnArg::Receiver(_) => None,
            });
        let others = String::from_iter(others);
        let owners = ["Self".to_owned(), float.to_string(), format!("<{float}>")];
        let mut calls = (owners
            .iter()
            .map(|owner| format!("{owner}::{name}(self{others})")))
        .chain([format!("self.{name}({})", others.trim_start_matches(','))]);
        method.signature.receiver().is_some()
            && method.borrows().is_empty()
            && matches!(member.item, Some(MemberItem::Written(_)))
            && self.is_primitive(ty, &name)
            && !survey.has_type(float)
            && !survey.may_have_rule(&name)
            && calls.any(|call| call == text(method.body))
    }

    /// The references around what `place` leads to, outermost first.
    pub fn borrows(&mut self, place: &Place<'a>) -> Outcome<Vec<&'static str>> {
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

    /// Rust may have turned a reference into one to its `Deref` target, at a type that the evaluator dropped.
    pub fn rule_out_coercion(
        &mut self,
        written: &syn::Expr,
        place: &Place<'a>,
        is_for_field: bool,
    ) -> Outcome<()> {
        let whole = self.type_of_place(place);
        let ty = self.referent(whole);
        let is_receiver = matches!(written, syn::Expr::Path(own) if own.path.is_ident("self"));
        let Some(own) = self
            .own_type(ty)
            .filter(|_| ty != whole && !is_receiver && self.is_in_users_code())
        else {
            return Ok(());
        };
        if !self.may_implement(ty, "Deref") {
            return Ok(());
        }
        match self
            .associated_type(ty, "Target")?
            .map(|target| self.types.shape(target))
        {
            Some(Shape::Sequence(_) | Shape::Scalar(_)) if is_for_field => Ok(()),
            _ => Err(decline(&format!(
                "a reference to `{}` may have been coerced through `Deref`",
                own.name
            ))),
        }
    }

    /// For a call of std's method in the user's code, whose receiver is written with these `borrows`.
    pub fn check_receiver(
        &mut self,
        receiver: &Place<'a>,
        borrows: &[&str],
        name: &str,
        args: &[Value<'a>],
    ) -> Outcome<()> {
        let target = self.peel(receiver.clone())?;
        let value = self.read(&target)?;
        let (owner, ty) = (self.owner(&value), self.type_of(&value));
        if value.is_iterator() && !value.is_cursor() && borrows.contains(&"&mut ") {
            return Err(decline("it resumes an iterator"));
        }
        if self.own_type(ty).is_some() {
            return Ok(());
        }
        // These are found at the same step as a rival, which would lose or be ambiguous.
        let is_of_trait = among(name, "clone to_owned into cmp partial_cmp total_cmp to_f64")
            || owner == "integer" && among(name, "min max clamp");
        let is_own = among(&owner, "float integer") && !is_of_trait;
        // A number's own method is found at the first step.
        if !(is_own && borrows.is_empty() && !self.is_in_generic_code()) && self.has_rival(ty, name)
        {
            return Err(contested(name));
        }
        match value {
            Value::Scalar(number) if !is_of_trait => {
                self.pending.must_be_settled.push((ty, Class::Integer));
                let operands = args.iter().map(|arg| arg.scalar().ok());
                let operands: Option<_> = [Some(number)].into_iter().chain(operands).collect();
                if let (Some(operands), false) = (operands, borrows.is_empty() || owner == "bool")
                    && let Some(venue) = self.venue()?
                {
                    self.pending.borrowed_number_calls.push(BorrowedNumberCall {
                        venue,
                        borrow: borrows.concat(),
                        name: name.to_owned(),
                        operands,
                    });
                }
                Ok(())
            }
            Value::Array(..) | Value::Sequence(_) => {
                self.confirm(|assumptions, venue| assumptions.reaches_slice(venue, name))
            }
            _ => Ok(()),
        }
    }

    /// No other crate's trait comes before this method of the struct or enum `owner`.
    pub fn rule_out_rivals(
        &mut self,
        owner: &'static Entry,
        name: &str,
        borrows: &[&str],
        method: &Function,
    ) -> Outcome<()> {
        let own = method.borrows();
        let earlier: Vec<String> = steps(borrows).take_while(|step| *step != own).collect();
        // Such an impl is chosen only where no other crate's trait is in scope, and would meet the decoy.
        let is_blanket = method
            .member
            .is_some_and(|member| member.block.base == Base::Any);
        if earlier.is_empty() || is_blanket {
            return Ok(());
        }
        // std implements these for references too, and Rust would find that impl first.
        let forwarded = "AsRef AsMut Borrow BorrowMut Clone Deref DerefMut Hash PartialEq PartialOrd Ord \
            Iterator DoubleEndedIterator ExactSizeIterator";
        let of_trait = method.member.and_then(|member| member.block.std_trait());
        let depth = |step: &str| step.matches('&').count();
        if of_trait.is_some_and(|name| among(name, forwarded))
            && earlier.iter().any(|step| depth(step) > depth(&own))
        {
            return Err(contested(name));
        }
        let Some(venue) = self.venue()? else {
            return Ok(());
        };
        match self.source.portable(
            owner,
            self.home,
            &|path| venue.path(path),
            !venue.is_rebuilt,
        ) {
            Some((path, generics)) => self
                .assumptions
                .has_no_rival(&venue, &path, &generics, &earlier, name),
            None if self.surroundings().foreign.is_empty()
                && !self.surroundings().is_incomplete => {}
            None => return Err(contested(name)),
        }
        Ok(())
    }
}
