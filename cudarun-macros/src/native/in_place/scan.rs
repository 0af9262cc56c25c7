//! Goes through each use of an input and its output, and replaces or refuses it. It reads tokens, so that it sees into
//! macros such as `assert!` too.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Ident, Pat};

use super::syntax::{is_punct, is_same, is_variable, regrouped, unspaced};

/// The methods that tell nothing of the elements.
const SIZES: [&str; 3] = ["len", "is_empty", "shape"];

/// The element that a thread owns.
pub struct Owned {
    index: TokenStream,
    /// Whether it comes from `grid::each`. It is then sure to exist, and the output is not named again.
    is_given: bool,
}

pub struct Scan<'a> {
    input: &'a Ident,
    output: &'a Ident,
    /// Those of [`SIZES`] that have been asked of the input.
    sizes: Vec<Ident>,
    checks_output: bool,
}

/// What follows a buffer's name.
enum Use<'a> {
    Index(&'a Group),
    Method(&'a Ident, &'a Group),
}

impl Owned {
    pub fn new(index: &Pat, is_given: bool) -> Self {
        Self { index: index.to_token_stream(), is_given }
    }

    fn is_at(&self, index: &Group) -> bool {
        unspaced(&index.stream()) == unspaced(&self.index)
    }
}

impl<'a> Scan<'a> {
    pub fn new(input: &'a Ident, output: &'a Ident) -> Self {
        Self { input, output, sizes: Vec::new(), checks_output: true }
    }

    fn local(&self, what: &str) -> Ident {
        format_ident!("__{}_{what}", self.input.unraw(), span = Span::call_site())
    }

    /// The variable with the owned element as it was: in an `Option`, unless it is sure to exist.
    pub fn old(&self) -> Ident {
        self.local("own")
    }

    /// The statements that the kernel must start with. `grid::each` takes the output away.
    pub fn sizes(&self) -> TokenStream {
        let (output, methods) = (self.output, &self.sizes);
        let locals = methods.iter().map(|method| self.local(&method.to_string()));
        quote!(#(let #locals = #output.#methods();)*)
    }

    fn size(&mut self, method: &Ident) -> TokenStream {
        if !self.sizes.contains(method) {
            self.sizes.push(method.clone());
        }
        self.local(&method.to_string()).into_token_stream()
    }

    pub fn rewrite(
        &mut self,
        tokens: TokenStream,
        owned: Option<&Owned>,
    ) -> syn::Result<TokenStream> {
        self.rewrite_list(tokens, owned, true)
    }

    /// For the call of `grid::each`, which takes the whole output.
    pub fn rewrite_input(&mut self, tokens: TokenStream) -> syn::Result<TokenStream> {
        self.checks_output = false;
        let rewritten = self.rewrite(tokens, None);
        self.checks_output = true;
        rewritten
    }

    fn rewrite_list(
        &mut self,
        tokens: TokenStream,
        owned: Option<&Owned>,
        is_braced: bool,
    ) -> syn::Result<TokenStream> {
        let (tokens, mut result, mut at) = (Vec::from_iter(tokens), TokenStream::new(), 0);
        while let Some(token) = tokens.get(at) {
            let (new, count) = match token {
                TokenTree::Group(group) => {
                    let inside = self.rewrite_list(
                        group.stream(),
                        owned,
                        group.delimiter() == Delimiter::Brace,
                    )?;
                    (regrouped(group, inside).into(), 1)
                }
                TokenTree::Ident(name)
                    if (is_same(name, self.input)
                        || self.checks_output && is_same(name, self.output))
                        && is_variable(&tokens, at, is_braced) =>
                {
                    let (used, count) = match &tokens[at + 1..] {
                        [TokenTree::Group(index), ..]
                            if index.delimiter() == Delimiter::Bracket =>
                        {
                            (Use::Index(index), 2)
                        }
                        [dot, TokenTree::Ident(method), TokenTree::Group(list), ..]
                            if is_punct(Some(dot), '.') =>
                        {
                            (Use::Method(method, list), 4)
                        }
                        _ => return Err(self.refuse(name)),
                    };
                    let as_written = tokens[at..at + count].iter().cloned().collect();
                    let new = if is_same(name, self.input) {
                        self.read(used, owned)
                    } else {
                        is_own(used, owned).then_some(as_written)
                    };
                    (new.ok_or_else(|| self.refuse(name))?, count)
                }
                _ => (token.clone().into(), 1),
            };
            result.extend([new]);
            at += count;
        }
        Ok(result)
    }

    /// What stands for a use of the input, if anything can.
    fn read(&mut self, used: Use<'_>, owned: Option<&Owned>) -> Option<TokenStream> {
        let (index, method) = match used {
            Use::Method(method, _) if SIZES.iter().any(|it| method == it) => {
                return Some(self.size(method));
            }
            Use::Method(method, index) => (index, method.to_string()),
            Use::Index(index) => (index, String::new()),
        };
        let (old, Owned { index, is_given }) =
            (self.old(), owned.filter(|owned| owned.is_at(index))?);
        let option = quote!(::core::option::Option);
        let element = match (&*method, is_given) {
            ("get", true) => return Some(quote!(#option::Some(&#old))),
            ("get", false) => return Some(quote!(#old.as_ref())),
            ("", true) => return Some(quote!(#old)),
            ("", false) => self.local("element"),
            _ => return None,
        };
        let len = self.size(&Ident::new("len", Span::call_site()));
        Some(quote!((*match &#old {
            #option::Some(#element) => #element,
            #option::None => ::core::panic!("index out of bounds: the len is {} but the index is {}", #len, #index),
        })))
    }

    fn refuse(&self, used: &Ident) -> Error {
        let Self { input, output, .. } = self;
        let message = format!(
            "cannot run this kernel in place: this use of `{used}` may reach another thread's element\n\
             help: read `{input}` only as `{input}[i]`, and write only element `i` of `{output}`, where `i` is from \
             `for (i, out) in grid::each({output})` or `let i = thread::index();` in the kernel's outermost block\n\
             help: if a thread needs other elements, remove `in_place`, and pass a copy from `duplicate` as `{input}`"
        );
        Error::new(used.span(), message)
    }
}

/// Whether a use of the output reaches no element but the thread's own.
fn is_own(used: Use<'_>, owned: Option<&Owned>) -> bool {
    let index = match used {
        Use::Method(method, _) if SIZES.iter().any(|it| method == it) => return true,
        Use::Method(method, index) if method == "get" || method == "get_mut" => index,
        Use::Method(..) => return false,
        Use::Index(index) => index,
    };
    owned.is_some_and(|owned| !owned.is_given && owned.is_at(index))
}
