//! What a function's signature means for differentiation: which parameters carry a derivative,
//! which are closures, and which type parameters are floats.

pub mod constants;
mod generics;
pub mod implied;
mod options;
mod parts;
pub mod types;
pub mod uncertain;

use proc_macro2::Span;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{Error, Generics, Ident, Pat, ReturnType, Safety, Type, parse_quote};

pub use generics::{bounds_of, closure_bound, value_params};
pub use options::Options;
pub use parts::{ClosureType, Owner, OwnerKind, Param, Role};
use uncertain::Uncertain;

/// The runtime has tuples of ports up to this length.
const MAX_PARAMS: usize = 24;

#[derive(Clone)]
pub struct Signature {
    pub name: Ident,
    pub params: Vec<Param>,
    pub output: Type,
    /// The type parameters that are floats, those of the enclosing block included.
    pub floats: Vec<Ident>,
    pub self_ty: Option<Type>,
    pub second_order: bool,
    /// The pullback is boxed, because its type has to be nameable or would contain itself.
    pub erase: bool,
    /// Some differentiated parameters are constants to the user, so calls must accept them anywhere.
    pub tolerant: bool,
    /// The function's own generics. `impl Trait` has become a named parameter, and closure
    /// parameters have lost their `Fn` bound, which each sibling restates in its own shape.
    pub generics: Generics,
    pub owner: Owner,
    pub uncertain: Vec<Uncertain>,
    /// On its own type parameters and, outside a trait, on those of its block.
    pub bounds: Vec<implied::Bound>,
    /// The traits of those that the body applies to differentiated values. `None` stands for all.
    pub applied: Option<Vec<String>>,
    /// The associated types that the body's callees need shadows of, each with whether it must be `'static`.
    pub associated: Vec<(Type, bool)>,
    pub receiver: Receiver,
    /// The types with floats that are constants only for want of a derive.
    pub underived: Vec<Type>,
    /// The positions of the trait objects that are constants to the entry points alone.
    pub objects: Vec<usize>,
    /// The type parameters that are only looped over, and so may be any sequence or a constant iterator.
    pub only_iterated: Vec<Ident>,
    /// Whether it returns `impl Iterator`. Its siblings compute the items ahead, and `output` is their type.
    pub gives_items: bool,
}

/// How the first parameter gets its shadow.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// As any other does.
    Typed,
    /// It is a trait's `&self`, whose port takes any shadow. The body finds its own in that.
    Found,
    /// The same port, for a body that only lends the shadow on, or for none.
    PassedOn,
    /// It is the `&mut self` of a trait object, and has an object's shadow.
    Object,
}

impl Signature {
    pub fn new(written: &syn::Signature, options: &Options, owner: &Owner) -> syn::Result<Self> {
        validate(written, owner)?;
        let mut written = written.clone();
        generics::show_hidden_lifetimes(&mut written, &owner.generics);
        let mut generics = written.generics.clone();
        let mut params: Vec<Param> = written.inputs.iter().enumerate().map(Param::new).collect();
        let mut output = match &written.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => (**ty).clone(),
        };

        let item = generics::opaque_item(&output).cloned();
        if let Some(item) = &item {
            let rt = crate::library_path::runtime();
            output = parse_quote!(#rt::alloc::vec::IntoIter<#item>);
        }
        generics::name_anonymous_types(&mut params, &mut generics);
        generics::name_returned_lifetime(&mut params, &mut output, &mut generics);
        options.check_names(&params)?;
        let infers = options.wrt.is_none();
        let only_configures = infers && constants::only_configures(&params, &output, owner);
        let mut objects = Vec::new();
        for (position, param) in params.iter_mut().enumerate() {
            if infers && !only_configures && constants::holds_carrying_objects(&param.ty) {
                if owner.kind != OwnerKind::Module {
                    continue;
                }
                objects.push(position);
            }
            if !options.differentiates(param)
                || only_configures
                || infers && constants::has_constant_type(param, &generics, owner)
            {
                param.role = Role::Constant;
            }
        }
        generics::extract_closures(&mut params, &mut generics);
        generics::make_keys_static(&mut params);

        let is_in_trait = matches!(owner.kind, OwnerKind::Trait | OwnerKind::TraitImpl);
        let bounds = match is_in_trait {
            true => implied::bounds(&[&generics]),
            false => implied::bounds(&[&owner.generics, &generics]),
        };
        let takes_any_receiver = is_in_trait
            && types::exclusive_referent(&output).is_none()
            && params.first().is_some_and(Param::is_shared_receiver);
        let inferred = params.iter().filter(|it| infers && !it.is_differentiated());
        let underived = inferred.filter_map(constants::lacking_derive).collect();
        let mut signature = Self {
            underived,
            objects,
            name: written.ident.clone(),
            params,
            output,
            floats: generics::floats([&owner.generics, &generics], &bounds),
            self_ty: owner.self_ty.clone(),
            second_order: options.second_order,
            erase: !matches!(owner.kind, OwnerKind::Module | OwnerKind::Impl)
                && !takes_any_receiver,
            tolerant: false,
            generics,
            owner: owner.clone(),
            uncertain: Vec::new(),
            bounds,
            applied: None,
            associated: Vec::new(),
            receiver: if takes_any_receiver {
                Receiver::Found
            } else {
                Receiver::Typed
            },
            only_iterated: Vec::new(),
            gives_items: item.is_some(),
        };
        // Elsewhere there is no room to declare the answers.
        if matches!(owner.kind, OwnerKind::Module | OwnerKind::Impl) {
            signature.note_uncertain_types(infers);
        }
        Ok(signature)
    }

    /// A type that `wrt` names has to be `Differentiable`. Any other is a constant if it is not.
    fn note_uncertain_types(&mut self, infers: bool) {
        let written = self.differentiated().map(|param| (&param.ty, !infers));
        let written: Vec<_> = written
            .chain([(&self.output, false)])
            .map(|(ty, is_named)| (self.without_self(ty), is_named))
            .collect();
        for (ty, is_named) in written {
            let ty = uncertain::core_of(&ty);
            if self.uncertainty(ty).is_none() {
                let required = Uncertain::required(ty, &self.generic_names(), self.next_answer());
                self.uncertain.extend(required.map(|it| {
                    if is_named {
                        it
                    } else {
                        it.only_for_entry_points()
                    }
                }));
            }
        }
    }

    /// Notes the iterable parameters that `body` mentions once, to loop over them.
    pub fn note_only_iterated(&mut self, body: &syn::Block) {
        if matches!(self.owner.kind, OwnerKind::Trait | OwnerKind::TraitImpl) {
            return;
        }
        let is_only_iterated = |param: &Param| {
            let name = types::ident(&param.ty).filter(|name| self.item_of(name).is_some())?;
            let users = self.params.iter().map(|it| &it.ty).chain([&self.output]);
            let is_alone = users.filter(|ty| types::mentions(ty, name)).count() == 1;
            let is_frozen = matches!(&param.pat, Pat::Ident(own) if own.mutability.is_none());
            (is_alone && is_frozen && generics::is_only_iterated(&param.name, body))
                .then(|| name.clone())
        };
        self.only_iterated = self.differentiated().filter_map(is_only_iterated).collect();
    }

    /// The `X` of a type parameter that is `Into<X>`.
    pub fn converted_to(&self, ty: &Type) -> Option<&Type> {
        self.argument_of("Into", ty)
    }

    /// The `X` of one that is `AsRef<[X]>`.
    pub fn lent_elements(&self, ty: &Type) -> Option<&Type> {
        types::element(self.argument_of("AsRef", ty)?)
    }

    /// Whether it is a type parameter that only its bound `Sum` lets the function add up.
    pub fn is_summed(&self, ty: &Type) -> bool {
        let is_it = |bound: &implied::Bound| {
            let is_same = |other: &Type| types::spelling(other) == types::spelling(ty);
            bound.by.ident == "Sum"
                && is_same(&bound.on)
                && types::type_arguments(&bound.by).all(is_same)
        };
        !self.is_float(ty) && self.bounds.iter().any(is_it)
    }

    fn argument_of(&self, conversion: &str, ty: &Type) -> Option<&Type> {
        let name = types::ident(ty).filter(|name| !self.floats.contains(name))?;
        let is_it = |bound: &&implied::Bound| {
            bound.by.ident == conversion && types::ident(&bound.on) == Some(name)
        };
        let target = types::type_arguments(&self.bounds.iter().find(is_it)?.by).next()?;
        (!types::is_discrete(target)).then_some(target)
    }

    pub fn applies(&self, name: &str) -> bool {
        (self.applied.as_ref()).is_none_or(|all| all.iter().any(|it| it == name))
    }

    pub fn uncertainty(&self, ty: &Type) -> Option<&Uncertain> {
        self.uncertain.iter().find(|known| known.is_about(ty))
    }

    /// A fresh name for the answer about an uncertain type.
    pub fn next_answer(&self) -> Ident {
        format_ident!(
            "__Is_{}_{}",
            self.name,
            self.uncertain.len(),
            span = Span::call_site()
        )
    }

    /// `ty` with `Self` spelled out, where the block says what it is.
    pub fn without_self(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        if let Some(self_ty) = &self.self_ty {
            types::replace_self(&mut ty, self_ty);
        }
        ty
    }

    /// `Self`, and the type and const parameters in scope.
    pub fn generic_names(&self) -> Vec<Ident> {
        let mut names = [&self.owner.generics, &self.generics]
            .map(value_params)
            .concat();
        names.push(Ident::new("Self", Span::call_site()));
        names
    }

    pub fn differentiated(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| param.is_differentiated())
    }

    /// The closure parameters' types, each once even if several parameters share it.
    pub fn closures(&self) -> Vec<&ClosureType> {
        let mut closures: Vec<&ClosureType> = Vec::new();
        for param in &self.params {
            if let Role::Closure(closure) = &param.role
                && closures.iter().all(|seen| seen.generic != closure.generic)
            {
                closures.push(closure);
            }
        }
        closures
    }

    /// The type parameters in scope, those of the enclosing block first.
    pub fn type_params(&self) -> impl Iterator<Item = &Ident> {
        let outer = self.owner.generics.type_params();
        outer.chain(self.generics.type_params()).map(|p| &p.ident)
    }

    /// What the type parameter `name` yields, if it is bounded as an iterator.
    pub fn item_of(&self, name: &Ident) -> Option<&Type> {
        generics::iterator_item([&self.owner.generics, &self.generics], name)
    }

    /// Whether `param` is a `&mut` to an iterator of differentiated items, which its caller goes on with.
    pub fn is_drawn_from(&self, param: &Param) -> bool {
        let name = types::exclusive_referent(&param.ty).and_then(types::ident);
        let is_iterator = |name: &Ident| {
            bounds_of(&self.generics, name)
                .any(|it| generics::trait_named(it, &["Iterator"]).is_some())
                && self.item_of(name).is_some_and(|it| !types::is_discrete(it))
        };
        param.is_differentiated() && name.is_some_and(is_iterator)
    }

    /// Whether `ty` is written as `f32`, `f64` or a float type parameter.
    pub fn is_float(&self, ty: &Type) -> bool {
        types::ident(ty)
            .is_some_and(|name| name == "f32" || name == "f64" || self.floats.contains(name))
    }

    /// A function that returns `&mut T` selects a place instead of computing a value.
    pub fn returns_place(&self) -> bool {
        types::exclusive_referent(&self.output).is_some()
    }

    /// Whether its parameters and its result have gradients that a caller could hold.
    pub fn has_entry_points(&self) -> bool {
        let may_lend = |param: &Param| types::optional_borrow(&param.ty).is_some();
        let lends_object = matches!(types::referent(&self.output), Type::TraitObject(_));
        !self.returns_place()
            && !self.gives_items
            && !lends_object
            && !self.differentiated().any(may_lend)
    }

    /// The position of the first parameter that a returned reference can point into.
    pub fn first_lender(&self) -> usize {
        let lends = |param: &Param| types::exclusive_referent(&param.ty).is_some();
        self.params.iter().position(lends).unwrap_or(0)
    }
}

fn validate(written: &syn::Signature, owner: &Owner) -> syn::Result<()> {
    let refuse = |span: Span, message: &str| Err(Error::new(span, message));
    if let Some(token) = &written.asyncness {
        return refuse(
            token.span,
            "an `async` function cannot be differentiated; move the arithmetic into a plain \
             function and put #[differentiate] on that",
        );
    }
    if let Safety::Unsafe(token) = &written.safety {
        return refuse(
            token.span,
            "an `unsafe` function cannot be differentiated; wrap it in a safe function and give \
             that a #[derivative] rule",
        );
    }
    if let Some(extra) = written.inputs.iter().nth(MAX_PARAMS) {
        let message = format!(
            "a differentiated function takes at most {MAX_PARAMS} parameters; group some in a struct"
        );
        return refuse(extra.span(), &message);
    }
    if let ReturnType::Type(_, output) = &written.output
        && (generics::opaque_item(output).is_none()
            || matches!(owner.kind, OwnerKind::Trait | OwnerKind::TraitImpl))
        && let Some(opaque) = types::find(output, |ty| matches!(ty, Type::ImplTrait(_)))
    {
        return Err(Error::new_spanned(
            opaque,
            "a differentiated function cannot return `impl Trait`, which hides where the \
             derivative goes; return a concrete type, such as a `Vec` of the items",
        ));
    }
    Ok(())
}
