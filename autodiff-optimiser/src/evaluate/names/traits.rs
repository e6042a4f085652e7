//! Which of the crate's impls a method call or a path through a type reaches.
//!
//! The program compiles, so where there is only one candidate, that is the one. Of several, only an
//! inherent item is ever chosen, and only where Rust would try it first.

use syn::{GenericArgument, ImplItem, PathArguments};

use super::resolve::Origin;
use super::rivals::{contested, steps};
use crate::among;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::{Function, Scope, TUPLE};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::Scalar;
use crate::source::{Base, Definition, Entry, Impl, Member, MemberItem, Namespace};

/// The methods that the prelude's traits may give any type.
pub const OF_PRELUDE: &str = "clone clone_from to_owned clone_into to_string into try_into from try_from default as_ref \
    as_mut borrow borrow_mut eq ne cmp partial_cmp lt le gt ge max min clamp into_iter extend from_iter drop";

/// Those that an imported trait of std, or a known bound, may give a number or a sequence.
const OF_STD_TRAITS: &str = "add sub mul div rem neg not shl shr bitand bitor bitxor index index_mut deref deref_mut fmt \
    hash is_zero is_one set_zero set_one integer_decode to_f32 to_f64 to_usize to_isize";
/// How the generic methods of slices, arrays and `Vec` begin. rustc cannot be asked about them by name.
const GENERIC_OF_SEQUENCES: &str = "sort binary_search select_nth split rsplit chunk_by partition_ is_sorted dedup_by \
    retain resize_with fill_with get_mut get_unchecked get_disjoint concat join connect drain splice extract_if \
    extend_from_within copy_within map try_map first_chunk last_chunk as_chunks as_rchunks array_ align_to strip_ \
    pop_if as_array as_mut_array as_simd";

#[derive(Clone, Copy)]
pub enum Access<'b> {
    /// `value.name()`, where the value has these references around it.
    Method(&'b [&'b str]),
    /// `Type::name`
    Path,
    /// `T::name`
    Parameter,
    /// `Trait::name`
    Trait(&'static Entry),
}

impl<'a> Evaluator<'a> {
    pub fn may_be(&self, ty: TypeId, base: &Base) -> bool {
        match (self.types.shape(ty), base) {
            (Shape::Unknown, _) | (_, Base::Any) | (Shape::Sequence(_), Base::Sequence) => true,
            (Shape::Scalar(own), Base::Scalar(other)) => own == other,
            (Shape::Number(Class::Float), Base::Scalar(other)) => matches!(other, Scalar::Float(_)),
            (Shape::Number(Class::Integer), Base::Scalar(other)) => matches!(other, Scalar::Int(_)),
            (Shape::Number(_), Base::Scalar(_)) => true,
            (Shape::Record(name, _), Base::Tuple) => **name == *TUPLE,
            (Shape::Record(name, _) | Shape::Enum(name, _), Base::Own(key)) => name == key,
            (Shape::Record(name, _) | Shape::Enum(name, _), Base::Foreign) => {
                **name != *TUPLE && !name.contains("::")
            }
            (Shape::Opaque, Base::Foreign) => true,
            _ => false,
        }
    }

    /// The crate's struct or enum.
    pub fn own_type(&self, ty: TypeId) -> Option<&'static Entry> {
        match self.types.shape(ty) {
            Shape::Record(key, _) | Shape::Enum(key, _) if key.contains("::") => {
                self.source.by_key(key)
            }
            _ => None,
        }
    }

    fn traits_in_reach(&self) -> Option<Vec<&'static Entry>> {
        let (all, context) = (self.surroundings(), self.scope.context.as_ref());
        let traits = all
            .traits
            .into_iter()
            .chain(self.bounds())
            .chain(context.and_then(|own| own.implemented));
        (!all.is_incomplete).then(|| traits.collect())
    }

    /// What the impls that were read may give `ty` here, and how many traits' impls elsewhere may.
    pub fn candidates(&self, ty: TypeId, name: &str) -> (Vec<Member>, usize) {
        let (mut found, survey) = (
            self.source.members(name, |base| self.may_be(ty, base)),
            &self.source.survey,
        );
        let owner = self.own_type(ty).map(|entry| &*entry.name);
        if found.is_empty() && survey.trait_methods(owner, name, &|_| true) == 0 {
            return (found, 0);
        }
        let in_reach = self.traits_in_reach();
        let may_see = |is_it: &dyn Fn(&Entry) -> bool| {
            in_reach
                .as_ref()
                .is_none_or(|all| all.iter().any(|own| is_it(own)))
        };
        found.retain(|member| {
            member
                .block
                .own_trait()
                .is_none_or(|own| may_see(&|other| other == own))
        });
        let unread = survey.trait_methods(owner, name, &|name| may_see(&|own| own.name == name));
        (found, unread)
    }

    /// `None` if the crate's impls have nothing of this name for the type.
    pub fn member(&mut self, ty: TypeId, name: &str, access: Access) -> Outcome<Option<Member>> {
        let (owner, survey) = (self.own_type(ty), &self.source.survey);
        let (mut found, mut unread) = self.candidates(ty, name);
        match access {
            Access::Method(_) => found.retain(|&own| {
                own.item.is_none()
                    || Function::of_member(own)
                        .is_some_and(|own| own.signature.receiver().is_some())
            }),
            Access::Path => {}
            Access::Parameter => found.retain(|own| {
                own.block.of_trait.is_some()
                    && own
                        .block
                        .own_trait()
                        .is_none_or(|own| self.bounds().any(|bound| bound == own))
            }),
            Access::Trait(entry) => {
                found = self.source.members(name, |base| self.may_be(ty, base));
                found.retain(|own| {
                    own.block.own_trait() == Some(entry)
                        || matches!(own.block.of_trait, Some(Err(_)))
                });
                unread = survey
                    .may_implement(owner.map(|own| &*own.name), &entry.name)
                    .into();
            }
        }
        let is_through_type = matches!(access, Access::Method(_) | Access::Path);
        let has_unread_inherent = owner.is_some_and(|own| self.has_unread_inherent(own, name));
        let (inherent, of_traits): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|own| own.block.of_trait.is_none());
        let chosen = match (&inherent[..], &of_traits[..]) {
            // One may be a derive, which the caller knows.
            ([], []) if unread <= 1 && !(is_through_type && has_unread_inherent) => {
                return Ok(None);
            }
            (&[own], rivals)
                if (matches!(access, Access::Path) || unread == 0)
                    && (self.surely_applies(own.block)
                        || rivals.is_empty()
                            && !among(name, "default from try_from")
                            && unread == 0
                            && !has_unread_inherent
                            && !self.may_implement(ty, "Deref"))
                    && self.is_visible(own)
                    && rivals
                        .iter()
                        .all(|&rival| self.comes_first(own, rival, access)) =>
            {
                own
            }
            ([], &[own]) if unread == 0 && !(is_through_type && has_unread_inherent) => {
                if is_through_type {
                    self.rule_out_other_sources(own, ty, name, access)?;
                }
                own
            }
            _ => return Err(contested(name)),
        };
        if let (Access::Method(borrows), Some(owner), Some(function)) =
            (access, owner, Function::of_member(chosen))
        {
            self.rule_out_rivals(owner, name, borrows, &function)?;
        }
        match chosen.item {
            Some(_) => Ok(Some(chosen)),
            None => Err(decline(&format!(
                "it uses `{name}`, whose code is not written out"
            ))),
        }
    }

    /// Whether an impl or a macro that was only surveyed may give `owner` an inherent item `name`.
    pub fn has_unread_inherent(&self, owner: &Entry, name: &str) -> bool {
        self.source.survey.inherent_methods(&owner.name, name) > 0
            || self.source.has_written_members(&Base::Own(owner.key()))
    }

    /// Rust passes over a private item.
    fn is_visible(&self, member: Member) -> bool {
        let visibility = match member.item {
            Some(MemberItem::Written(ImplItem::Fn(own))) => &own.vis,
            Some(MemberItem::Written(ImplItem::Const(own))) => &own.vis,
            _ => return false,
        };
        self.source
            .is_visible(visibility, member.block.entry.module, self.scope.module)
            == Some(true)
    }

    fn comes_first(&self, inherent: Member, rival: Member, access: Access) -> bool {
        let Access::Method(borrows) = access else {
            return true;
        };
        let step = |member| {
            let own = Function::of_member(member)?.borrows();
            Some(
                steps(borrows)
                    .position(|step| step == own)
                    .unwrap_or(usize::MAX),
            )
        };
        let may_be_bound = match rival.block.own_trait() {
            _ if rival.block.base == Base::Any => self.is_in_generic_code(),
            Some(own) => self.bounds().any(|bound| bound == own),
            None => self.is_in_generic_code(),
        };
        let earliest = if rival.block.base == Base::Any {
            Some(0)
        } else {
            step(rival)
        };
        !may_be_bound
            && step(inherent)
                .zip(earliest)
                .is_some_and(|(own, other)| own <= other)
    }

    /// For the one trait's item that was found: neither the type itself nor its `Deref` target has its name.
    fn rule_out_other_sources(
        &mut self,
        member: Member,
        ty: TypeId,
        name: &str,
        access: Access,
    ) -> Outcome<()> {
        let (block, all) = (member.block, self.surroundings());
        let is_named = |own: &'static Entry| matches!(self.first_name(&own.name, Namespace::Types), Ok(Some(Origin::Own(found))) if found == Definition::Item(own));
        let context = self.scope.context.as_ref();
        let is_in_scope = match (block.own_trait(), &block.of_trait) {
            (Some(own), _) => {
                is_named(own)
                    || self.bounds().any(|bound| bound == own)
                    || context.is_some_and(|it| it.implemented == Some(own))
            }
            (None, of_trait) => {
                matches!(of_trait, Some(Ok(Definition::Foreign(path))) if path[0].is_empty())
            }
        };
        let derefs = self.may_implement(ty, "Deref");
        let is_alone = !derefs && all.foreign.is_empty() && !all.is_incomplete;
        let applies = block.base != Base::Any && (!derefs || self.surely_applies(block));
        let owner = self.own_type(ty);
        let may_be_of_std = match owner {
            // Every type converts from itself.
            Some(_) => {
                among(name, "from try_from")
                    && !self.surely_applies(block)
                    && self.converts_its_own_kind(block)?
            }
            None => {
                block.own_trait().is_some()
                    && (among(name, OF_PRELUDE)
                        || among(name.trim_end_matches("_assign"), OF_STD_TRAITS))
            }
        };
        if !(is_alone || is_in_scope && applies) || may_be_of_std {
            return Err(contested(name));
        }
        if let (None, Access::Method(_), Some(method)) =
            (owner, access, Function::of_member(member))
            && !all.foreign.is_empty()
        {
            self.rule_out_foreign_traits(ty, &method, all.foreign.into_iter().collect())?;
        }
        let types = match (owner, self.types.shape(ty)) {
            (Some(own), _) if !self.source.survey.may_be_extended(&own.name) => Vec::new(),
            (Some(own), _)
                if !among(name, OF_PRELUDE)
                    && self
                        .source
                        .generics(own)
                        .is_some_and(|own| own.params.is_empty())
                    && let Some(path) = self.source.path_to(own, self.home) =>
            {
                vec![crate::assumptions::Venue::BARE.path(&path)]
            }
            (None, Shape::Scalar(scalar)) => vec![scalar.name().to_owned()],
            (None, Shape::Sequence(_))
                if name != "get"
                    && !GENERIC_OF_SEQUENCES
                        .split_whitespace()
                        .any(|own| name.starts_with(own)) =>
            {
                ["[f64]", "[f64; 1]", "__rt::Vec<f64>"]
                    .map(str::to_owned)
                    .to_vec()
            }
            (None, Shape::Record(name, _)) if **name == *TUPLE => Vec::new(),
            _ => return Err(contested(name)),
        };
        types
            .iter()
            .for_each(|ty| self.assumptions.has_no_inherent(ty, name));
        Ok(())
    }

    /// For a method that the crate gives a number or a sequence.
    fn rule_out_foreign_traits(
        &mut self,
        ty: TypeId,
        method: &Function,
        imports: String,
    ) -> Outcome<()> {
        let name = method.signature.ident.to_string();
        let (value, last) = match self.types.shape(ty) {
            Shape::Scalar(own) => (
                format!("<{} as ::core::default::Default>::default()", own.name()),
                own.name().to_owned(),
            ),
            Shape::Sequence(region) => {
                let element = self
                    .types
                    .settled(region.element)
                    .map_or("()", Scalar::name);
                (
                    format!("__rt::Vec::<{element}>::new()"),
                    format!("[{element}]"),
                )
            }
            _ => return Err(contested(&name)),
        };
        let arguments = method.signature.inputs.len() - 1;
        self.assumptions
            .has_no_foreign_method(imports, (&value, &last), &name, arguments);
        Ok(())
    }

    /// For an impl of `From`: whether it takes another instance of its own type.
    fn converts_its_own_kind(&self, block: &Impl) -> Outcome<bool> {
        let base = self.operand_of(block)?.1;
        Ok(base == block.base || base == Base::Any)
    }

    /// The first argument of its trait, or else its own type.
    pub fn operand_of(&self, block: &Impl) -> Outcome<(usize, Base)> {
        let parsed = self.impl_block(block)?;
        let last = parsed
            .trait_
            .as_ref()
            .and_then(|(path, _)| path.segments.last());
        Ok(match last.map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(given))
                if let Some(GenericArgument::Type(ty)) = given.args.first() =>
            {
                self.source.base_in(block, &parsed.generics, ty)
            }
            _ => (block.borrows, block.base.clone()),
        })
    }

    /// For a trait of std.
    pub fn may_implement(&self, ty: TypeId, name: &str) -> bool {
        let is_it = |block: &Impl| {
            (block.std_trait() == Some(name) || matches!(block.of_trait, Some(Err(_))))
                && self.may_be(ty, &block.base)
        };
        let owner = self.own_type(ty).map(|own| &*own.name);
        self.source.impls().iter().any(is_it) || self.source.survey.may_implement(owner, name)
    }

    /// Whether the struct or enum has parameters other than lifetimes.
    pub fn has_instances(&self, key: &str) -> bool {
        let generics = self
            .source
            .by_key(key)
            .and_then(|own| self.source.generics(own));
        generics.is_none_or(|own| own.params.len() > own.lifetimes().count())
    }

    /// Whether its type's arguments are all parameters of the impl, without bounds that an instance could lack.
    pub fn surely_applies(&self, block: &Impl) -> bool {
        let Base::Own(key) = &block.base else {
            return false;
        };
        if !self.has_instances(key) {
            return true;
        }
        let of_type = self
            .source
            .by_key(key)
            .and_then(|own| self.source.generics(own));
        let Ok(parsed) = self.impl_block(block) else {
            return false;
        };
        let syn::Type::Path(path) = &*parsed.self_ty else {
            return false;
        };
        let is_bounded = |own: &syn::TypeParam| !own.bounds.is_empty();
        if parsed.generics.where_clause.is_some() || parsed.generics.type_params().any(is_bounded) {
            return false;
        }
        let mut unused: Vec<_> = parsed
            .generics
            .type_params()
            .map(|own| &own.ident)
            .collect();
        unused.extend(parsed.generics.const_params().map(|own| &own.ident));
        let wanted = of_type.map(|own| own.type_params().count() + own.const_params().count());
        let given = match path.path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(given)) => Vec::from_iter(&given.args),
            _ => Vec::new(),
        };
        let is_parameter = |argument: &&GenericArgument| match argument {
            GenericArgument::Type(syn::Type::Path(own)) => {
                unused
                    .extract_if(.., |name| own.path.is_ident(*name))
                    .count()
                    == 1
            }
            _ => false,
        };
        wanted == Some(given.into_iter().filter(is_parameter).count())
    }

    /// `Self::Name` or `T::Name`, where an impl writes it.
    pub fn associated_type(&mut self, ty: TypeId, name: &str) -> Outcome<Option<TypeId>> {
        let is_known =
            self.own_type(ty).is_some() || matches!(self.types.shape(ty), Shape::Scalar(_));
        let found = is_known
            .then(|| self.member(ty, name, Access::Parameter).ok())
            .flatten()
            .flatten();
        let Some(
            member @ Member {
                item: Some(MemberItem::Written(ImplItem::Type(own))),
                ..
            },
        ) = found
        else {
            return Ok(None);
        };
        let scope: Scope = self.member_scope(member, Some(ty))?;
        self.in_scope(scope, |this| this.written_type(&own.ty))
            .map(Some)
    }
}
