//! Embeds a kernel's SPIR-V, for Vulkan.

use cudarun_ptx::spirv::constant::HANDED;
use cudarun_ptxgen::rust::backend::Emitted;
use cudarun_ptxgen::rust::spirv::Module;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::outside;
use crate::private;

/// The words before a module's first instruction.
const HEADER_WORDS: usize = 5;
/// The first word of an `OpDecorate` with one operand.
const DECORATE: u32 = 4 << 16 | 71;
const SPEC_ID: u32 = 1;

/// Whether the shaders that go with `image` may panic or print on any device.
pub fn report(image: &Emitted) -> bool {
    image.shaders.iter().flatten().flatten().any(|it| it.traits.reports)
}

/// `kernel` with the shaders of `images`. `__SITES` is in scope if they [`report`], and `handed` has the bits of each
/// constant from outside.
pub fn attach(
    kernel: TokenStream,
    images: &[Emitted],
    mark: &str,
    handed: &[TokenStream],
) -> TokenStream {
    let Some((first, shaders)) = images.first().and_then(|it| Some((it, it.shaders.as_ref()?)))
    else {
        return kernel;
    };
    let (modules, absence) = match shaders {
        Ok(modules) => (&modules[..], ""),
        Err(reason) => (&[][..], &**reason),
    };
    let (private, used) = (private(), Vec::from_iter(modules.iter().flat_map(handed_words)));
    // Other kernels' constants are in the list too, and may not be in scope.
    let handed = (0..used.iter().max().map_or(0, |last| last + 1))
        .map(|word| if used.contains(&word) { outside::word(handed, word) } else { quote!(0) });
    let all = modules.iter().map(|module| shader(module, mark));
    let sites = if report(first) { quote!(__SITES) } else { quote!(&[]) };
    quote!(#private::with_shaders!(#kernel, {
        #[allow(unused_imports)]
        use ::core::option::Option::{None, Some};
        static __SHADERS: #private::Shaders = #private::Shaders {
            all: &[#(#all),*],
            absence: #absence,
            handed: &[#(#handed),*],
            sites: #sites,
        };
        &__SHADERS
    }))
}

fn shader(Module { words, tables, traits }: &Module, mark: &str) -> TokenStream {
    let (private, code) = (private(), Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes())));
    let [mark, code, tables] = [mark.as_bytes(), &code, tables].map(Literal::byte_string);
    // They are only numbers, so they print as Rust.
    let traits: TokenStream = format!("{traits:?}").parse().expect("the tokens of a struct");
    quote!(#private::spirv::Shader {
        code: const { &#private::Marked::new(#mark, #code) }.body(),
        tables: #tables,
        traits: #private::spirv::#traits,
    })
}

/// The numbers of the words from outside that it reads.
fn handed_words(module: &Module) -> Vec<usize> {
    let (mut rest, mut found) = (&module.words[HEADER_WORDS..], Vec::new());
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((*first as usize >> 16).max(1));
        if let [DECORATE, _, SPEC_ID, number @ (HANDED..)] = *instruction {
            found.push((number - HANDED) as usize);
        }
    }
    found
}
