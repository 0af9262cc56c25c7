//! Files as users have them.

use std::fs;

use anyhow::Result;
use cudarun::Gpu;
use cudarun_search::{Files, read_lines};
use safetensors::Dtype;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::tiny::{MAX_TOKENS, POSITIONS, SMALL, Tiny};

#[track_caller]
fn assert_says<T>(result: Result<T>, phrase: &str) {
    let message = format!("{:#}", result.err().expect(phrase));
    assert!(message.contains(phrase), "{phrase:?} is not in: {message}");
}

#[test]
fn lines_are_the_same_however_they_were_saved() -> Result<()> {
    let (file, text) = (NamedTempFile::new()?, "café\n\n \t\n 猫 \n");
    let read = |bytes: &[u8]| fs::write(&file, bytes).map(|()| read_lines(file.path()));
    let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let [little, big]: [Vec<_>; 2] = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|order| windows.encode_utf16().flat_map(order).collect());
    for bytes in
        [text.as_bytes(), text.replace('\n', "\r").as_bytes(), windows.as_bytes(), &little, &big]
    {
        assert_eq!(read(bytes)??, [(1, "café".into()), (4, "猫".into())]);
    }
    assert_eq!(read(b"")??, []);
    assert_says(read(b"caf\xe9")?, "save it as UTF-8");
    Ok(())
}

#[test]
fn weights_may_have_any_of_three_formats() -> Result<()> {
    let (gpu, tiny) = (Gpu::auto()?, Tiny::new(SMALL)?);
    let embed = || anyhow::Ok(tiny.load(&gpu)?.embed_query("a b")?.to_vec()?);
    let wanted = embed()?;
    for dtype in [Dtype::F16, Dtype::BF16] {
        tiny.save_weights(dtype)?;
        assert_eq!(embed()?, wanted);
    }
    tiny.save_weights(Dtype::I32)?;
    assert_says(embed(), "holds I32");
    Ok(())
}

#[test]
fn a_long_sentence_is_cut_to_the_model_s_limit() -> Result<()> {
    let (gpu, tiny) = (Gpu::auto()?, Tiny::new(SMALL)?);
    let tokens = || tiny.load(&gpu)?.tokenize(&"B as ".repeat(100));
    assert_eq!(tokens()?.len(), MAX_TOKENS);

    tiny.write("sentence_bert_config.json", &json!({"do_lower_case": true}))?;
    tiny.write("tokenizer_config.json", &json!({"model_max_length": 6}))?;
    assert_eq!(tokens()?, [2, 5, 4, 9, 5, 3]);
    tiny.write("tokenizer_config.json", &json!({"model_max_length": 1e30}))?;
    assert_eq!(tokens()?.len(), POSITIONS);
    Ok(())
}

#[test]
fn a_missing_or_cut_off_file_is_named() -> Result<()> {
    let (gpu, tiny) = (Gpu::auto()?, Tiny::new(SMALL)?);
    for file in [
        "config.json",
        "modules.json",
        "1_Pooling/config.json",
        "sentence_bert_config.json",
        "tokenizer.json",
        "model.safetensors",
    ] {
        let (path, bytes) = (tiny.path(file), fs::read(tiny.path(file))?);
        for len in [0, bytes.len() / 2, bytes.len() - 1] {
            fs::write(&path, &bytes[..len])?;
            assert_says(tiny.load(&gpu), &format!("{file}: it is cut off or damaged"));
        }
        fs::remove_file(&path)?;
        assert_says(tiny.load(&gpu), &format!("{file} is missing"));
        fs::write(&path, bytes)?;
    }
    assert_says(Files::find(&tiny.path("config.json")), "is not a folder");
    Ok(())
}

#[test]
fn a_model_that_cannot_run_is_refused() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (file, key, value, phrase) in [
        ("config.json", "model_type", json!("mpnet"), "`model_type` is \"mpnet\""),
        ("config.json", "hidden_act", json!("relu"), "`hidden_act` is \"relu\""),
        ("config.json", "position_embedding_type", json!("relative_key"), "only \"absolute\""),
        ("config.json", "num_attention_heads", json!(0), "a size of 0"),
        ("config.json", "num_attention_heads", json!(3), "its 3 heads"),
        ("config.json", "hidden_size", json!(128), "heads are 128 wide"),
        (
            "config.json",
            "hidden_size",
            json!(32),
            "is [10, 16], but config.json calls for [10, 32]",
        ),
        ("config.json", "num_hidden_layers", json!(2), "lacks `encoder.layer.1."),
        ("config.json", "vocab_size", json!(9), "has 10 tokens"),
        ("1_Pooling/config.json", "pooling_mode_max_tokens", json!(true), "max_tokens"),
        ("sentence_bert_config.json", "max_seq_length", json!(1), "no room"),
    ] {
        let tiny = Tiny::new(SMALL)?;
        tiny.set(file, key, value)?;
        assert_says(tiny.load(&gpu), phrase);
    }

    let mut tiny = Tiny::new(SMALL)?;
    tiny.tensors.get_mut("encoder.layer.0.output.dense.weight").unwrap().1[5] = 1e6;
    tiny.save_weights(Dtype::F32)?;
    assert_says(tiny.load(&gpu), "too large for `f16`");
    let modules = ["Transformer", "Pooling", "Dense"].map(|name| json!({"path": "", "type": name}));
    tiny.write("modules.json", &json!(modules))?;
    assert_says(tiny.load(&gpu), "Dense");
    Ok(())
}
