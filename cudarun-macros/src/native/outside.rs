//! Constants from outside a module: hints at their types, and the places in the PTX that rustc fills with their values.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cudarun_ptxgen::rust::front::TypeHints;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, LitStr, Token};

/// The most files and folders of a package that are looked at.
const MAX_ENTRIES: usize = 5_000;

/// What follows the 16 digits that `handed_word` leaves in the PTX, and comes before the word's number.
const PLACEHOLDER: &str = "; // handed word ";

/// Looks for `const NAME: type = ..` in the text of the crate. rustc confirms what it finds.
pub struct Declarations {
    /// The module or the kernel.
    item: TokenStream,
    /// The text of the package's files, which is read when first needed.
    package: OnceCell<Vec<String>>,
    found: RefCell<BTreeMap<String, Option<String>>>,
}

/// What is between the two signs that follow `name`, wherever one of `keywords` is before it.
fn declared<'t>(
    texts: &'t [String],
    keywords: &[&str],
    name: &str,
    [sign, last]: [char; 2],
) -> Vec<&'t str> {
    let places =
        texts.iter().flat_map(|text| text.match_indices(name).map(|(at, _)| text.split_at(at)));
    let each = places.filter_map(|(before, rest)| {
        let keyword = before.strip_suffix(' ')?.rsplit(char::is_whitespace).next()?;
        let rest = rest[name.len()..].trim_start().strip_prefix(sign)?;
        let end = rest.find(['=', ';', ',', '>'])?;
        (keywords.contains(&keyword) && rest[end..].starts_with(last)).then(|| rest[..end].trim())
    });
    let mut all: Vec<_> = each.collect();
    all.dedup();
    all
}

fn files_of(package: &Path) -> Vec<PathBuf> {
    let (mut all, mut next) = (vec![package.to_owned()], 0);
    while let Some(path) = all.get(next).filter(|_| all.len() < MAX_ENTRIES) {
        let is_other =
            next > 0 && ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|it| path.join(it).exists());
        let entries = path.read_dir().into_iter().flatten().flatten().filter(|_| !is_other);
        let visible = entries.filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
        all.extend(visible.map(|it| it.path()).take(MAX_ENTRIES).collect::<Vec<_>>());
        next += 1;
    }
    all.retain(|path| path.extension().is_some_and(|it| it == "rs"));
    all
}

fn read(files: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    files.into_iter().flat_map(std::fs::read_to_string).collect()
}

fn mention(tokens: TokenStream, name: &str) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => mention(group.stream(), name),
        TokenTree::Ident(it) if it == name => Some(it.span()),
        _ => None,
    })
}

impl Declarations {
    pub fn new(item: &TokenStream) -> Rc<Self> {
        Rc::new(Self { item: item.clone(), package: OnceCell::new(), found: RefCell::default() })
    }

    pub fn hints(self: &Rc<Self>) -> TypeHints {
        let this = self.clone();
        Rc::new(move |name| {
            let mut found = this.found.borrow_mut();
            found.entry(name.into()).or_insert_with(|| this.type_of(name)).clone()
        })
    }

    /// Declarations in the file that names the constant come before the others.
    fn type_of(&self, name: &str) -> Option<String> {
        let file = mention(self.item.clone(), name).and_then(|span| span.unwrap().local_file());
        let near = read(file);
        let only = |keywords: &[&str], name: &str, signs| {
            let mut all = declared(&near, keywords, name, signs);
            if all.is_empty() {
                let package = std::env::var_os("CARGO_MANIFEST_DIR")?;
                let texts = self.package.get_or_init(|| read(files_of(package.as_ref())));
                all = declared(texts, keywords, name, signs);
            }
            if let [only] = all[..] { Some(only.to_owned()) } else { None }
        };
        let written = only(&["const", "static"], name, [':', '='])?;
        let is_alias = written.starts_with(char::is_uppercase);
        if is_alias { only(&["type"], &written, ['=', ';']) } else { Some(written) }
    }

    /// An inner attribute with what has been found, so that the modules that use this one conclude the same.
    pub fn exported(&self) -> TokenStream {
        let found = self.found.borrow();
        let words = found.iter().filter_map(|(name, ty)| Some([name, ty.as_ref()?])).flatten();
        quote!(#![constant_types(#(#words),*)])
    }
}

/// From what [`Declarations::exported`] gave.
pub fn imported_hints(attrs: &[Attribute]) -> Option<TypeHints> {
    let attr = attrs.iter().find(|attr| attr.path().is_ident("constant_types"))?;
    let words = attr.parse_args_with(Punctuated::<LitStr, Token![,]>::parse_terminated).ok()?;
    let words: Vec<_> = words.iter().map(LitStr::value).collect();
    Some(Rc::new(move |name| {
        words.chunks_exact(2).find(|it| it[0] == name).map(|it| it[1].clone())
    }))
}

/// The `u64` with this number. Each of `values` has two.
pub fn word(values: &[TokenStream], number: usize) -> TokenStream {
    let (bits, shift) = (&values[number / 2], 64 * (number % 2));
    quote!((#bits >> #shift) as ::core::primitive::u64)
}

/// The call that fills in a `Marked` of this PTX, if it needs one. `values` has each constant's bits.
pub fn filling(ptx: &str, values: &[TokenStream]) -> Option<TokenStream> {
    let words = ptx.match_indices(PLACEHOLDER).map(|(end, _)| {
        let number =
            ptx[end + PLACEHOLDER.len()..].split_whitespace().next().and_then(|it| it.parse().ok());
        let (start, word) =
            (end - 16, word(values, number.expect("no pass computes a word's number")));
        quote!((#start, #word))
    });
    let words: Vec<_> = words.collect();
    (!words.is_empty()).then(|| quote!(.with_words(&[#(#words),*])))
}

#[test]
fn only_a_declaration_of_that_very_name_counts() {
    let text = "pub const N: u8 = M; static N : u16= 1; const NN: i8 = 2; static N: i16; fn f<const N: usize>() { let N: f32 = 0.0; }";
    assert_eq!(declared(&[text.into()], &["const", "static"], "N", [':', '=']), ["u8", "u16"]);
}
