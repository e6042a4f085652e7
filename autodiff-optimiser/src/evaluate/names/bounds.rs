//! The bounds of a generic function. The evaluator knows the types behind its parameters, but Rust
//! gives them only their bounds' methods.

use std::cell::Cell;
use std::rc::Rc;

use autodiff_source::visit::{self, Visit};
use quote::ToTokens;
use syn::{Item, TraitItem};

use crate::among;
use crate::evaluate::model::value::{Code, Context, Function};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::source::{BUILD, Definition, Entry, MemberItem, ModuleId, Namespace, names_of, words};

/// On numbers and sequences, the methods of these traits of std and `num_traits` are the types' own.
const KNOWN_BOUNDS: &str = "Fn FnMut FnOnce Copy Clone Sized Send Sync Default Debug Display From Into AsRef \
    PartialEq Eq PartialOrd Ord Iterator IntoIterator ExactSizeIterator DoubleEndedIterator Sum Product Add Sub \
    Mul Div Rem Neg AddAssign SubAssign MulAssign DivAssign Index IndexMut Float FloatConst Num NumAssign \
    NumAssignOps NumCast FromPrimitive ToPrimitive Zero One Real Differentiable";

#[derive(Default)]
struct Bounds<'a>(Vec<&'a syn::Path>);

impl<'a> Visit<'a> for Bounds<'a> {
    fn visit_trait_bound(&mut self, bound: &'a syn::TraitBound) {
        self.0.push(&bound.path);
        visit::visit_trait_bound(self, bound);
    }
}

impl<'a> Bounds<'a> {
    fn mentioned(self) -> Mentioned<'a> {
        let mut mentioned = Mentioned::default();
        self.0
            .into_iter()
            .for_each(|path| mentioned.visit_path(path));
        mentioned
    }
}

/// The outermost types that bounds mention.
#[derive(Default)]
struct Mentioned<'a>(Vec<&'a syn::Type>);

impl<'a> Visit<'a> for Mentioned<'a> {
    fn visit_type(&mut self, ty: &'a syn::Type) {
        self.0.push(ty);
    }
}

impl<'a> Evaluator<'a> {
    /// The evaluator applies no bound, so it drops the types in them.
    pub fn note_types_in_bounds(&mut self, signature: &'a syn::Signature) -> Outcome<()> {
        let mut bounds = Bounds::default();
        bounds.visit_signature(signature);
        self.note_dropped(bounds.mentioned())
    }

    pub fn note_types_in_generics(&mut self, generics: &'a syn::Generics) -> Outcome<()> {
        let mut bounds = Bounds::default();
        bounds.visit_generics(generics);
        self.note_dropped(bounds.mentioned())
    }

    /// For a type that is not looked into, such as `dyn Fn(&[f64])`.
    pub fn note_types_inside(&mut self, ty: &'a syn::Type) -> Outcome<()> {
        let mut mentioned = Mentioned::default();
        visit::visit_type(&mut mentioned, ty);
        self.note_dropped(mentioned)
    }

    fn note_dropped(&mut self, mentioned: Mentioned<'a>) -> Outcome<()> {
        for ty in mentioned.0 {
            let ty = self.written_type(ty)?;
            self.pending.dropped_types.push(ty);
        }
        Ok(())
    }

    pub fn context_of(&mut self, function: &Function<'a>) -> Outcome<Rc<Context<'a>>> {
        let (mut pending, mut traits) = (Vec::new(), Vec::new());
        let mut add = |module: ModuleId, collect: &dyn Fn(&mut Bounds<'a>)| {
            let mut bounds = Bounds::default();
            collect(&mut bounds);
            pending.extend(bounds.0.into_iter().map(|path| (module, path)));
        };
        add(function.scope.module, &|bounds| {
            bounds.visit_signature(function.signature)
        });
        if let Some(member) = function.member {
            let block = self.impl_block(member.block)?;
            add(member.block.entry.module, &|bounds| {
                bounds.visit_generics(&block.generics)
            });
            if let Some(MemberItem::Provided(own, _)) = member.item {
                traits.push(own);
                pending.extend(self.bounds_of_trait(own)?);
            }
        }
        let of_impl = function
            .member
            .map(|member| self.impl_block(member.block))
            .transpose()?;
        let mut generics = of_impl
            .map(|block| &block.generics)
            .into_iter()
            .chain([&function.signature.generics]);
        let is_generic = !pending.is_empty()
            || !traits.is_empty()
            || generics.any(|own| own.type_params().next().is_some());
        while let Some((module, path)) = pending.pop() {
            if let Some(own) = self
                .bound(module, path)?
                .filter(|own| !traits.contains(own))
            {
                traits.push(own);
                pending.extend(self.bounds_of_trait(own)?);
            }
        }
        // A trait with one impl tells rustc the type.
        let hides_types = !traits.is_empty();
        if let Some(caller) = self.scope.context.as_ref().filter(|_| hides_types) {
            caller.hides_types.set(true);
        }
        let output = words(function.signature.output.to_token_stream());
        if output.iter().any(|word| word == "impl") {
            self.opaque_bounds.get_or_insert_default().extend(&traits);
        }
        Ok(Rc::new(Context {
            code: Code::Body(function.body),
            bounds: traits,
            is_generic,
            implemented: function.member.and_then(|member| member.block.own_trait()),
            hides_types: Cell::new(hides_types),
            seen: Default::default(),
            arms: Default::default(),
        }))
    }

    /// For a type that is being built, whose bounds may tell rustc a type.
    pub fn note_bounds(&self, module: ModuleId, generics: &'a syn::Generics) {
        let mut bounds = Bounds::default();
        bounds.visit_generics(generics);
        let may_tell = |path| !matches!(self.bound(module, path), Ok(None));
        if let Some(context) = &self.scope.context
            && bounds.0.into_iter().any(may_tell)
        {
            context.hides_types.set(true);
        }
    }

    /// Its supertraits, and the bounds of its associated types.
    fn bounds_of_trait(&self, entry: &'static Entry) -> Outcome<Vec<(ModuleId, &'a syn::Path)>> {
        let Some(Item::Trait(item)) = self.source.item(entry) else {
            return Err(decline(&format!(
                "an attribute may change `{}`",
                entry.name
            )));
        };
        let mut bounds = Bounds::default();
        bounds.visit_generics(&item.generics);
        item.supertraits
            .iter()
            .for_each(|own| bounds.visit_type_param_bound(own));
        for member in &item.items {
            match member {
                TraitItem::Type(own) => bounds.visit_trait_item_type(own),
                TraitItem::Fn(own) => bounds.visit_return_type(&own.sig.output),
                _ => {}
            }
        }
        Ok(bounds
            .0
            .into_iter()
            .map(|path| (entry.module, path))
            .collect())
    }

    /// The trait, if it is the crate's own.
    pub fn bound(&self, module: ModuleId, path: &syn::Path) -> Outcome<Option<&'static Entry>> {
        let names = names_of(path);
        let is_known = |names: &[String]| among(&names[names.len() - 1], KNOWN_BOUNDS);
        match self.source.resolve(module, &names, Namespace::Types) {
            Ok(Some(Definition::Item(entry))) => Ok(Some(entry)),
            Ok(Some(Definition::Foreign(path)))
                if is_known(&path)
                    && (among(&path[0], "std core num_traits num") || path[0] == BUILD.library) =>
            {
                Ok(None)
            }
            Ok(None) if is_known(&names) => Ok(None),
            _ => Err(decline(&format!(
                "it has the bound `{}`, whose methods are not known here",
                names.join("::")
            ))),
        }
    }

    /// The crate's traits through which the current code may see a value.
    pub fn bounds(&self) -> impl Iterator<Item = &'static Entry> {
        let own = self
            .scope
            .context
            .iter()
            .flat_map(|context| &context.bounds);
        own.chain(self.opaque_bounds.iter().flatten()).copied()
    }

    /// Where a value's type may be a parameter.
    pub fn is_in_generic_code(&self) -> bool {
        self.opaque_bounds.is_some()
            || self
                .scope
                .context
                .as_ref()
                .is_some_and(|own| own.is_generic)
    }
}
