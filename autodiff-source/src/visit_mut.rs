//! `syn::visit_mut`, with one walk for all visitors, as in [`visit`](crate::visit).

macro_rules! methods {
    ($($method:ident: $Node:ident,)*) => {
        pub trait VisitMut: AsDyn {
            $(fn $method(&mut self, node: &mut syn::$Node) {
                $method(self.as_dyn(), node);
            })*
        }

        impl syn::visit_mut::VisitMut for dyn VisitMut + '_ {
            $(fn $method(&mut self, node: &mut syn::$Node) {
                VisitMut::$method(self, node);
            })*
        }

        $(pub fn $method(visitor: &mut dyn VisitMut, node: &mut syn::$Node) {
            syn::visit_mut::$method(visitor, node);
        })*
    };
}

methods! {
    visit_attribute_mut: Attribute,
    visit_block_mut: Block,
    visit_expr_array_mut: ExprArray,
    visit_expr_match_mut: ExprMatch,
    visit_expr_method_call_mut: ExprMethodCall,
    visit_expr_mut: Expr,
    visit_expr_path_mut: ExprPath,
    visit_expr_struct_mut: ExprStruct,
    visit_field_pat_mut: FieldPat,
    visit_field_value_mut: FieldValue,
    visit_file_mut: File,
    visit_fn_arg_mut: FnArg,
    visit_generics_mut: Generics,
    visit_impl_item_fn_mut: ImplItemFn,
    visit_item_fn_mut: ItemFn,
    visit_item_mut: Item,
    visit_lifetime_mut: Lifetime,
    visit_lit_int_mut: LitInt,
    visit_local_init_mut: LocalInit,
    visit_local_mut: Local,
    visit_macro_mut: Macro,
    visit_parenthesized_generic_arguments_mut: ParenthesizedGenericArguments,
    visit_pat_ident_mut: PatIdent,
    visit_pat_mut: Pat,
    visit_path_arguments_mut: PathArguments,
    visit_path_mut: Path,
    visit_signature_mut: Signature,
    visit_stmt_mut: Stmt,
    visit_trait_item_fn_mut: TraitItemFn,
    visit_type_fn_ptr_mut: TypeFnPtr,
    visit_type_mut: Type,
    visit_type_param_mut: TypeParam,
    visit_type_reference_mut: TypeReference,
}

pub trait AsDyn {
    fn as_dyn(&mut self) -> &mut dyn VisitMut;
}

impl<V: VisitMut> AsDyn for V {
    fn as_dyn(&mut self) -> &mut dyn VisitMut {
        self
    }
}
