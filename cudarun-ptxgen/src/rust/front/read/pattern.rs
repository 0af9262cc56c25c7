//! Patterns.

use super::{MAX_DEPTH, Reader, name};
use crate::rust::front::ast::{Pat, PatKind};

impl Reader {
    pub(super) fn pat(&mut self, pat: &syn::Pat) -> Pat {
        self.depth += 1;
        let read = match self.depth > MAX_DEPTH {
            true => Pat {
                kind: PatKind::Unsupported("this pattern is nested too deeply for a kernel"),
                pos: self.all_of(pat),
            },
            false => self.nested_pat(pat),
        };
        self.depth -= 1;
        read
    }

    fn pats<'a>(&mut self, pats: impl IntoIterator<Item = &'a syn::Pat>) -> Vec<Pat> {
        pats.into_iter().map(|pat| self.pat(pat)).collect()
    }

    fn nested_pat(&mut self, pat: &syn::Pat) -> Pat {
        let value = |this: &mut Self, expr: syn::Expr| {
            let expr = this.unmarked(&expr);
            Pat { pos: expr.pos, kind: PatKind::Value(Box::new(expr)) }
        };
        let (kind, span) = match pat {
            syn::Pat::Paren(it) => return self.pat(&it.pat),
            syn::Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(it), .. }) => {
                let bytes = it.value().into_iter().map(|byte| syn::LitByte::new(byte, it.span()));
                let each = bytes.map(|byte| value(self, syn::parse_quote!(#byte)));
                (PatKind::Slice(each.collect()), it.span())
            }
            syn::Pat::Lit(it) => return value(self, syn::Expr::Lit(it.clone())),
            syn::Pat::Path(it) => return value(self, syn::Expr::Path(it.clone())),
            syn::Pat::Wild(it) => (PatKind::Wild, it.underscore_token.span),
            syn::Pat::Rest(it) => (PatKind::Rest, it.dot2_token.spans[0]),
            // In a nested item, rustc takes it for a new variable even where a constant has that name.
            syn::Pat::Ident(it) if self.const_params.contains(&name(&it.ident)) => {
                let why = "a kernel cannot have a pattern with the name of a const parameter\nhelp: rename one of them, or compare in a guard";
                (PatKind::Unsupported(why), it.ident.span())
            }
            syn::Pat::Ident(it) => {
                let inner = it.subpat.as_ref().map(|(_, inner)| Box::new(self.pat(inner)));
                let (by_ref, is_mutable) = (
                    it.by_ref.map(|_| it.mutability.is_some()),
                    it.mutability.is_some() && it.by_ref.is_none(),
                );
                (
                    PatKind::Name { name: name(&it.ident), is_mutable, by_ref, inner },
                    it.ident.span(),
                )
            }
            syn::Pat::Range(it) => {
                let [start, end] = [&it.start, &it.end]
                    .map(|end| end.as_ref().map(|end| Box::new(self.unmarked(end))));
                let is_inclusive = matches!(it.limits, syn::RangeLimits::Closed(_));
                return Pat {
                    kind: PatKind::Range { start, end, is_inclusive },
                    pos: self.all_of(pat),
                };
            }
            syn::Pat::Reference(it) => {
                (PatKind::Ref(Box::new(self.pat(&it.pat))), it.and_token.span)
            }
            syn::Pat::Tuple(it) => {
                (PatKind::Tuple(None, self.pats(&it.elems)), it.paren_token.span.join())
            }
            syn::Pat::TupleStruct(it) => {
                let path = self.qualified(it.qself.as_ref(), &it.path);
                (PatKind::Tuple(Some(path), self.pats(&it.elems)), it.paren_token.span.join())
            }
            syn::Pat::Struct(it) => {
                let kept: Vec<_> =
                    it.fields.iter().filter(|field| self.is_on(&field.attrs)).collect();
                let fields = kept
                    .iter()
                    .map(|field| (super::expr::member(&field.member), self.pat(&field.pat)))
                    .collect();
                (
                    PatKind::Struct(self.qualified(it.qself.as_ref(), &it.path), fields),
                    it.brace_token.span.join(),
                )
            }
            syn::Pat::Slice(it) => {
                (PatKind::Slice(self.pats(&it.elems)), it.bracket_token.span.join())
            }
            syn::Pat::Or(it) => {
                let mut cases = self.pats(&it.cases);
                return if cases.len() == 1 {
                    cases.remove(0)
                } else {
                    Pat { pos: cases[0].pos, kind: PatKind::Or(cases) }
                };
            }
            _ => {
                return Pat {
                    kind: PatKind::Unsupported(
                        "a kernel cannot have this pattern\nhelp: write it out, or define its macro in the `#[kernels]` module",
                    ),
                    pos: self.all_of(pat),
                };
            }
        };
        Pat { kind, pos: self.at(span) }
    }
}
