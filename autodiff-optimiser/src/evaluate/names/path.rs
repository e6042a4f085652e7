//! The value that a path in an expression or a pattern stands for.

use std::rc::Rc;

use autodiff_facts::constants::FLOAT_CONSTANTS;
use quote::ToTokens;
use syn::{ImplItem, Item, TraitItem};

use super::resolve::Origin;
use super::traits::Access;
use crate::among;
use crate::evaluate::model::collection::Collection;
use crate::evaluate::model::types::{Class, Shape, TypeId};
use crate::evaluate::model::value::{Binding, Callee, Code, Context, Function, Scope, Value};
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{Literal, Scalar};
use crate::source::{Definition, Entry, Kind, Member, MemberItem, Namespace};

pub fn unknown(path: &dyn ToTokens) -> Stop {
    let name = crate::source::untagged(path.to_token_stream())
        .to_string()
        .replace(' ', "");
    decline(&format!(
        "it uses `{name}`, which is neither known from std nor written out in this crate"
    ))
}

impl<'a> Evaluator<'a> {
    /// The struct or the enum that values of this name belong to.
    pub fn declaration(&self, name: &str) -> Option<&'a Item> {
        let is_declared = name.contains("::") || among(name, "Option Result Ordering");
        self.source
            .item(self.source.by_key(name).filter(|_| is_declared)?)
    }

    /// The value of a path that is no variable.
    pub fn item_value(&mut self, path: &syn::Path) -> Outcome<Value<'a>> {
        match self.rule_for(path) {
            Some(rule) => Ok(Value::Function(Callee::Ruled(rule).into())),
            None => self
                .rule_out_rules(path)
                .and_then(|()| self.plain_value(path)),
        }
    }

    /// Whatever rule it has.
    pub fn plain_value(&mut self, path: &syn::Path) -> Outcome<Value<'a>> {
        use Origin::*;
        let (origin, names) = self.resolve(path, Namespace::Values);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let callee = match (origin, &names[..]) {
            (Body(Binding::Item(item)), []) => {
                let scope = self.scope.of_item(&path.segments[0].ident.to_string());
                match item {
                    Item::Fn(function) => Some(Callee::Defined(Function::free(function, scope))),
                    Item::Const(constant) => {
                        return self.constant(&constant.ty, &constant.expr, scope, None);
                    }
                    Item::Static(own) => return self.constant(&own.ty, &own.expr, scope, None),
                    _ => None,
                }
            }
            (Body(Binding::Type(..)), []) => self.constructor_of(path)?,
            (Body(Binding::Type(own, scope)), &[name]) => {
                let ty = self.in_scope(scope, |this| this.written_type(own))?;
                return self.associated_value(ty, name, Access::Path, path);
            }
            (Body(Binding::TypeParameter(ty)), &[name]) => {
                return self.associated_value(ty, name, Access::Parameter, path);
            }
            (Own(Definition::Item(entry)), []) => return self.declared_value(entry, path),
            (Own(Definition::Variant(entry, position)), []) => self.variant_at(entry, position),
            (Own(Definition::Item(entry)), &[name]) => match entry.kind {
                Kind::Trait => Some(Callee::OfTrait(entry, name.to_owned())),
                _ => {
                    let ty = self.declared_type(entry, &[])?;
                    return self.associated_value(ty, name, Access::Path, path);
                }
            },
            (Prelude, &[name @ ("None" | "Some")]) => self.variant("Option", name),
            (Prelude, &[name @ ("Ok" | "Err")]) => self.variant("Result", name),
            (Prelude, &[name]) if name.starts_with("__") || name == "drop" => Some(
                self.library_function(name)
                    .map_or(Callee::Intrinsic(name.to_owned()), Callee::Defined),
            ),
            (Std, &[float @ ("f32" | "f64"), "consts", name])
                if FLOAT_CONSTANTS.contains(&name) =>
            {
                return self.named_number(float, &format!("::core::{float}::consts::{name}"));
            }
            (Std | Prelude, &[number, name]) if let Some(scalar) = Scalar::named(number) => {
                let ty = self.types.scalar(scalar);
                return self.associated_value(ty, name, Access::Path, path);
            }
            (Std, ["marker", "PhantomData"]) => return Ok(Value::Opaque),
            (Prelude, ["Default", "default"]) => {
                Some(Callee::Default(self.type_at_site("default")))
            }
            (Std, &["collections", .., owner, "default"]) if Collection::named(owner).is_some() => {
                self.std_function(owner, "new")
            }
            (Std | Prelude, &[.., owner, name]) => self.std_function(owner, name),
            (Library, &[name] | &["prelude", name]) => self
                .library_function(&format!("differentiate_{name}"))
                .map(Callee::Defined),
            (Libm, &[name]) => Some(Callee::Libm(name.to_owned())),
            _ => None,
        };
        callee.map_or_else(|| Err(unknown(path)), |callee| self.callee_value(callee))
    }

    /// A function, unless it is a constructor without fields.
    fn callee_value(&mut self, callee: Callee<'a>) -> Outcome<Value<'a>> {
        let fields = match callee {
            Callee::Struct(_, item) => Some(&item.fields),
            Callee::Variant(_, item, position) => Some(&item.variants[position].fields),
            _ => None,
        };
        match fields {
            Some(syn::Fields::Unit) => self.call(&callee, Vec::new()),
            _ => Ok(Value::Function(Rc::new(callee))),
        }
    }

    fn declared_value(&mut self, entry: &'static Entry, path: &syn::Path) -> Outcome<Value<'a>> {
        let scope = Scope::of(entry.module);
        match self.source.item(entry) {
            Some(Item::Fn(_)) => self.callee_value(Callee::Defined(self.function(entry)?)),
            Some(Item::Struct(item)) => self.callee_value(Callee::Struct(entry, item)),
            Some(Item::Const(constant)) => self.constant(
                &constant.ty,
                &constant.expr,
                scope,
                Some((entry, &constant.expr)),
            ),
            Some(Item::Static(item)) if matches!(item.mutability, syn::StaticMutability::None) => {
                self.static_value(entry, item)
            }
            _ => Err(unknown(path)),
        }
    }

    fn named_number(&mut self, ty: &str, code: &str) -> Outcome<Value<'a>> {
        let ty = self
            .types
            .scalar(Scalar::named(ty).ok_or_else(|| unknown(&code))?);
        Ok(Value::Scalar(self.literal(ty, Literal::Code(code.into()))))
    }

    pub fn variant_at(&self, entry: &'static Entry, position: usize) -> Option<Callee<'a>> {
        match self.source.item(entry)? {
            Item::Enum(item) => Some(Callee::Variant(entry, item, position)),
            _ => None,
        }
    }

    fn variant(&self, owner: &str, name: &str) -> Option<Callee<'a>> {
        let Item::Enum(item) = self.declaration(owner)? else {
            return None;
        };
        let position = item
            .variants
            .iter()
            .position(|variant| variant.ident == name)?;
        self.variant_at(self.source.by_key(owner)?, position)
    }

    /// The struct that a path names as a type, through `Self` or an alias too.
    pub fn constructor_of(&mut self, path: &syn::Path) -> Outcome<Option<Callee<'a>>> {
        let ty = match self.resolve(path, Namespace::Types) {
            (_, rest) if !rest.is_empty() => return Ok(None),
            (Origin::Body(Binding::Type(own, scope)), _) => {
                self.in_scope(scope, |this| this.written_type(own))?
            }
            (Origin::Own(Definition::Item(entry)), _) => self.declared_type(entry, &[])?,
            _ => return Ok(None),
        };
        self.note_instance(ty);
        Ok(self
            .own_type(ty)
            .and_then(|entry| match self.source.item(entry)? {
                Item::Struct(item) => Some(Callee::Struct(entry, item)),
                _ => None,
            }))
    }

    pub fn associated_value(
        &mut self,
        ty: TypeId,
        name: &str,
        access: Access,
        path: &dyn ToTokens,
    ) -> Outcome<Value<'a>> {
        let (shape, is_path) = (self.types.shape(ty).clone(), matches!(access, Access::Path));
        match &shape {
            Shape::Enum(key, _) if is_path && let Some(variant) = self.variant(key, name) => {
                self.note_instance(ty);
                return self.callee_value(variant);
            }
            Shape::Scalar(own)
                if is_path
                    && (among(name, "MIN MAX") && *own != Scalar::Bool
                        || among(name, "INFINITY NEG_INFINITY EPSILON NAN MIN_POSITIVE")
                            && matches!(own, Scalar::Float(_))) =>
            {
                return self.named_number(own.name(), &format!("{}::{name}", own.name()));
            }
            Shape::Scalar(_) if is_path && name == "from" => {
                return self.callee_value(Callee::Conversion {
                    from: None,
                    to: ty,
                    is_optional: false,
                });
            }
            &Shape::Scalar(Scalar::Float(float)) if is_path && name == "from_bits" => {
                return self.callee_value(Callee::Intrinsic(format!("{float}_from_bits")));
            }
            Shape::Scalar(Scalar::Int(_)) if is_path && name == "try_from" => {
                return self.callee_value(Callee::Narrowing(ty));
            }
            Shape::Scalar(_) if is_path && self.is_of_std(ty, name) => {
                return self.callee_value(Callee::Method(name.to_owned(), Some(ty)));
            }
            Shape::Unknown | Shape::Reference { .. } if self.has_rival(ty, name) => {
                return Err(super::rivals::contested(name));
            }
            _ => {}
        }
        let is_open = matches!(
            shape,
            Shape::Unknown | Shape::Number(_) | Shape::Reference { .. }
        );
        // Any `From` of the crate's for a number takes no number, and `T::from` is then declined.
        let is_cast = name == "from" && matches!(shape, Shape::Scalar(_));
        let found = if (is_open || is_cast) && !self.has_rival(ty, name) {
            None
        } else {
            self.member(ty, name, access)?
        };
        let callee = match found {
            Some(member) => return self.member_value(member, ty, path),
            None if name == "default"
                && (self.own_type(ty).is_some() || !self.has_rival(ty, name)) =>
            {
                Some(Callee::Default(ty))
            }
            None if self.own_type(ty).is_some() || self.has_rival(ty, name) => None,
            None if matches!(access, Access::Parameter) => self.generic_function(ty, name)?,
            None => None,
        };
        callee.map_or_else(|| Err(unknown(path)), |callee| self.callee_value(callee))
    }

    fn member_value(
        &mut self,
        member: Member,
        owner: TypeId,
        path: &dyn ToTokens,
    ) -> Outcome<Value<'a>> {
        if let Some(function) = Function::of_member(member) {
            return self.callee_value(Callee::Defined(Function {
                owner: Some(owner),
                ..function
            }));
        }
        let mut scope = self.member_scope(member, Some(owner))?;
        let (ty, value) = match member.item {
            Some(MemberItem::Written(ImplItem::Const(own))) => (&own.ty, &own.expr),
            Some(MemberItem::Provided(entry, TraitItem::Const(own)))
                if let Some((_, value)) = &own.default =>
            {
                scope.context = Some(Rc::new(Context {
                    code: Code::Value(value),
                    bounds: vec![entry],
                    is_generic: true,
                    implemented: None,
                    hides_types: true.into(),
                    seen: Default::default(),
                    arms: Default::default(),
                }));
                (&own.ty, value)
            }
            _ => return Err(unknown(path)),
        };
        self.constant(ty, value, scope, None)
    }

    fn std_function(&mut self, owner: &str, name: &str) -> Option<Callee<'a>> {
        match self.library_function(&format!("{owner}_fn_{name}")) {
            Some(function) => Some(Callee::Defined(function)),
            None if among(owner, "Vec Option") => self
                .variant(owner, name)
                .or(Some(Callee::Method(name.to_owned(), None))),
            None => self
                .variant(owner, name)
                .filter(|_| among(owner, "Ordering Result")),
        }
    }

    /// A function of `num_traits`, on a type parameter that is a float here.
    fn generic_function(&mut self, ty: TypeId, name: &str) -> Outcome<Option<Callee<'a>>> {
        let float = self.types.add(Shape::Number(Class::Float));
        self.types.unify(ty, float)?;
        self.pending.must_be_settled.push((ty, Class::Float));
        let known = match self.types.shape(ty) {
            Shape::Scalar(own) => Some(own.name()),
            _ => None,
        };
        let limit = match name {
            "infinity" => "INFINITY",
            "neg_infinity" => "NEG_INFINITY",
            "nan" => "NAN",
            "epsilon" => "EPSILON",
            "min_value" => "MIN",
            "max_value" => "MAX",
            "min_positive_value" => "MIN_POSITIVE",
            _ => "",
        };
        Ok(Some(match (name, known) {
            ("zero" | "one", _) => {
                Callee::Constant(Value::Scalar(self.small_number(ty, (name == "one").into())))
            }
            (
                "from_f64" | "from_f32" | "from_usize" | "from_i32" | "from_u32" | "from_i64"
                | "from_u64" | "from",
                _,
            ) => {
                let from = name.strip_prefix("from_").and_then(Scalar::named);
                Callee::Conversion {
                    from: from.map(|from| self.types.scalar(from)),
                    to: ty,
                    is_optional: true,
                }
            }
            (_, Some(float)) if !limit.is_empty() => {
                Callee::Constant(self.named_number(float, &format!("{float}::{limit}"))?)
            }
            (_, Some(float)) if FLOAT_CONSTANTS.contains(&name) => Callee::Constant(
                self.named_number(float, &format!("::core::{float}::consts::{name}"))?,
            ),
            _ if self.is_of_std(ty, name) => Callee::Method(name.to_owned(), Some(ty)),
            _ => return Ok(None),
        }))
    }
}
