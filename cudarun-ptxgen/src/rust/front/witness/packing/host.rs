//! Parts as tokens: their types on the host, the code that hands them over, and their slots.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::rust::front::ast::GenericParam;
use crate::rust::front::lower::{Data, Slot};
use crate::rust::front::names::Def;
use crate::rust::front::parameter::{Defined, Extent, Form, Part, View, is_number, twin_name};
use crate::rust::front::ty::{AdtId, Con, ScopeId, Ty};
use crate::rust::front::witness::spell::{Speller, member};
use crate::rust::front::witness::{Witness, identifier};

/// Spells types and packing code in one scope.
pub(super) struct Host<'a, 'w> {
    witness: &'a Witness<'w>,
    speller: Speller<'a, 'w>,
    /// The generic parameters in scope.
    params: &'a [GenericParam],
    /// Whether each of those that is held comes with a closure.
    pub has_closures: bool,
    /// It stands for every lifetime.
    lifetime: TokenStream,
}

impl<'w> Witness<'w> {
    pub(super) fn host<'a>(
        &'a self,
        (scope, span): (ScopeId, Span),
        params: &'a [GenericParam],
        lifetime: TokenStream,
    ) -> Host<'a, 'w> {
        Host {
            witness: self,
            speller: self.speller(scope, span),
            params,
            has_closures: false,
            lifetime,
        }
    }
}

impl Host<'_, '_> {
    /// The type as a kernel has it.
    pub fn ty(&mut self, ty: &Ty) -> Option<TokenStream> {
        let lifetime = self.lifetime.clone();
        if let Con::Adt(id) = ty.con {
            return self.adt(ty, id, None);
        }
        let args = ty.args().iter().map(|arg| self.ty(arg)).collect::<Option<Vec<_>>>()?;
        Some(match (ty.con, &args[..]) {
            (Con::Param(index), _) => {
                identifier(&self.params.get(index as usize)?.name, Span::call_site())
                    .into_token_stream()
            }
            (Con::Unevaluated(key), _) => {
                self.ty(&Con::Value(self.witness.bodies.value(key).ok()?).into())?
            }
            (Con::Value(len), _) => proc_macro2::Literal::u64_unsuffixed(len).into_token_stream(),
            (Con::Tuple, _) => quote!((#(#args,)*)),
            (Con::Array, [element, len]) => quote!([#element; #len]),
            (Con::Slice, [element]) => quote!([#element]),
            (Con::Ref(false), [inner]) => quote!(&#lifetime #inner),
            (Con::Ref(true), [inner]) => quote!(&#lifetime mut #inner),
            _ => self.speller.ty(ty)?,
        })
    }

    /// With a `part`, it is the type as the host has it.
    fn adt(&mut self, ty: &Ty, id: AdtId, part: Option<&Part>) -> Option<TokenStream> {
        let (witness, adt) = (self.witness, &self.witness.items.adt(id).ast);
        let mut route = witness.items.route(self.speller.scope, &Def::Adt(id))?;
        let mut lifetimes = match witness.items.known_name(ty).as_deref() {
            Some(name) => usize::from(View::named(name).is_some()),
            None => witness.generics(id)?.lifetimes().count(),
        };
        if let Some(Form::Defined(Defined { has_twin: true, .. })) = part.map(|it| &it.form) {
            (*route.names.last_mut()?, lifetimes) = (twin_name(&adt.name), 1);
        }
        let args =
            ty.args().iter().zip(&adt.generics.params).enumerate().map(|(index, (arg, param))| {
                let held = part.and_then(|part| match &part.form {
                    Form::Defined(it) => it.args[index].as_ref(),
                    _ => part.variants().iter().flatten().find(|field| field.ty == *arg),
                });
                match (held, arg.con, &param.const_type) {
                    (Some(held), ..) => self.host_ty(held),
                    (_, Con::Value(bits), Some(ty)) => self.speller.constant(bits, id, ty),
                    (_, Con::Unevaluated(key), Some(ty)) => {
                        self.speller.constant(witness.bodies.value(key).ok()?, id, ty)
                    }
                    _ => self.ty(arg),
                }
            });
        let args = args.collect::<Option<Vec<_>>>()?;
        let (path, lifetimes) = (self.speller.route(route)?, vec![&self.lifetime; lifetimes]);
        Some(quote!(#path<#(#lifetimes,)* #(#args),*>))
    }

    /// The type as the host has it.
    pub fn host_ty(&mut self, part: &Part) -> Option<TokenStream> {
        let (ty, lifetime) = (&part.ty, self.lifetime.clone());
        if !part.has_buffers() {
            return self.ty(ty);
        }
        let borrow =
            |is_mutable: bool| if is_mutable { quote!(&#lifetime mut) } else { quote!(&#lifetime) };
        Some(match (&part.form, ty.con) {
            (Form::Buffer { element, extent: Extent::Shaped | Extent::Image, .. }, _) => {
                let (element, rank) = (self.ty(element)?, self.ty(&ty.args()[1])?);
                let view = View::named(&self.witness.items.known_name(ty)?)?;
                let path = view.on_host.iter().map(|name| Ident::new(name, Span::call_site()));
                quote!(::cudarun #(::#path)*<#lifetime, #element, #rank>)
            }
            (Form::Buffer { element, is_mutable, .. }, _) => {
                let (element, borrow) = (self.ty(element)?, borrow(*is_mutable));
                quote!(#borrow ::cudarun::Slice<#element>)
            }
            (Form::Table(entry), con) => {
                let (entry, borrow) = (self.host_ty(entry)?, borrow(con == Con::Ref(true)));
                quote!(#borrow [#entry])
            }
            (Form::Ref(inner), con) => {
                let (inner, borrow) = (self.host_ty(inner)?, borrow(con == Con::Ref(true)));
                quote!(#borrow #inner)
            }
            (Form::Array(element), _) => {
                let (element, len) = (self.host_ty(element)?, self.ty(&ty.args()[1])?);
                quote!([#element; #len])
            }
            (_, Con::Adt(id)) => self.adt(ty, id, Some(part))?,
            _ => {
                let fields = part.variants().iter().flatten().map(|field| self.host_ty(field));
                let fields = fields.collect::<Option<Vec<_>>>()?;
                quote!((#(#fields,)*))
            }
        })
    }

    /// Statements that hand `__part` to `__to`.
    pub fn pack(&mut self, part: &Part) -> Option<TokenStream> {
        Some(match (&part.form, part.ty.con) {
            (Form::Param(index), _) if self.has_closures => {
                let closure = format_ident!("__pack_{index}");
                quote!(#closure(__part, __to);)
            }
            (Form::Plain | Form::Param(_), _) => quote!(__to.value(__part);),
            (Form::Buffer { extent: Extent::Shaped | Extent::Image, .. }, _) => {
                quote!(__to.shaped(__part);)
            }
            (Form::Buffer { .. }, _) => quote!(__to.slice(&**__part);),
            (Form::Table(entry), _) => {
                let entry = self.pack(entry)?;
                quote!(__to.table(&**__part, |__part, __to| { #entry });)
            }
            (Form::Ref(inner), _) => {
                let inner = self.pack(inner)?;
                quote!(let __part = &**__part; #inner)
            }
            (Form::Array(element), _) => {
                let element = self.pack(element)?;
                quote!(for __part in __part { #element })
            }
            (Form::Defined(it), _) => {
                let held = it.args.iter().flatten().map(|arg| self.pack(arg));
                let held = held.collect::<Option<Vec<_>>>()?;
                quote!(__part.__cudarun_pack(__to, #(&|__part, __to| { #held }),*);)
            }
            (Form::Open(variants), Con::Adt(id)) => {
                let path = self.speller.def(&Def::Adt(id))?;
                self.pack_fields(id, &path, variants)?
            }
            (Form::Open(variants), _) => {
                let fields = variants.iter().flatten().map(|field| self.pack(field));
                let (fields, indices) =
                    (fields.collect::<Option<Vec<_>>>()?, (0..).map(syn::Index::from));
                let each = fields.iter().zip(indices);
                each.map(|(field, index)| quote!({ let __part = &__part.#index; #field })).collect()
            }
        })
    }

    /// `path` names the struct or the enum. The patterns have no `..`, so rustc confirms that no field is left out.
    pub fn pack_fields(
        &mut self,
        id: AdtId,
        path: &TokenStream,
        variants: &[Vec<Part>],
    ) -> Option<TokenStream> {
        let (adt, span) = (&self.witness.items.adt(id).ast, Span::call_site());
        let arms = variants.iter().zip(&adt.variants).enumerate().map(|(index, (parts, variant))| {
            let members = variant.fields.iter().map(|field| member(&field.name, span));
            let names: Vec<_> = (0..parts.len()).map(|at| format_ident!("__field_{at}")).collect();
            let parts = parts.iter().map(|part| self.pack(part)).collect::<Option<Vec<_>>>()?;
            let (name, fields) = (identifier(&variant.name, span), quote!({ #(#members: #names),* }));
            let body = quote!(#({ let __part = #names; #parts })*);
            Some(match adt.is_enum {
                true => quote!(#path::#name #fields => { let __end = __to.variant(#index); #body __to.resume(__end); }),
                false => quote!(#path #fields => { #body }),
            })
        });
        let arms = arms.collect::<Option<Vec<_>>>()?;
        Some(quote!(match __part { #(#arms)* }))
    }

    fn layout(&mut self, Data { ty, size, align }: &Data) -> Result<TokenStream, Ty> {
        let (span, spelt) = (self.speller.span, self.ty(ty).ok_or_else(|| ty.clone())?);
        Ok(
            quote_spanned!(span=> ::cudarun::__private::same_layout(<#spelt as ::cudarun::DeviceCopy>::LAYOUT, #size, #align)),
        )
    }

    /// An error is the type that cannot be named.
    pub fn slot(&mut self, slot: &Slot) -> Result<TokenStream, Ty> {
        let kind = quote!(::cudarun::__private::Slot);
        Ok(match slot {
            Slot::Value { at, data } => {
                let layout = match data.ty.prim().filter(|&prim| !is_number(prim)) {
                    Some(prim) => {
                        let name = Ident::new(prim.name(), Span::call_site());
                        quote!(::cudarun::__private::Probe::<::core::primitive::#name>::LAYOUT)
                    }
                    None => self.layout(data)?,
                };
                let at = *at as usize;
                quote!(#kind::Value { at: #at, layout: #layout })
            }
            Slot::Buffer { name, at, words, element, len, is_written } => {
                let (at, element) = (*at as usize, self.layout(element)?);
                let len = len.map_or(quote!(None), |len| quote!(Some(#len)));
                quote!(#kind::Buffer {
                    name: #name, at: #at, words: #words, element: #element,
                    len: ::core::option::Option::#len, is_written: #is_written,
                })
            }
            Slot::Table { at, size, count } => {
                let (at, size) = (*at as usize, *size as usize);
                quote!(#kind::Table { at: #at, size: #size, count: #count })
            }
            Slot::Tag { at, size, tags, starts } => {
                let (at, size) = (*at as usize, *size as usize);
                quote!(#kind::Tag { at: #at, size: #size, tags: &[#(#tags),*], starts: &[#(#starts),*] })
            }
        })
    }
}
