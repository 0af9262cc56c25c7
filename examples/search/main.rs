//! Finds the lines of a file whose meaning is nearest to a query's. `src` has the model and its kernels.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cudarun::Gpu;
use cudarun_examples::Progress;
use cudarun_search::{DEFAULT_MODEL, Files, Match, Model, best_matches, read_lines};
use lexopt::prelude::*;

const USAGE: &str = "\
usage: search [--model MODEL] [--top COUNT] FILE [QUERY..]

  FILE     text with a sentence on each line, such as examples/search/sentences.txt
  QUERY    what to look for; with none, each line of the standard input is a query
  --model  a folder, or a name on Hugging Face (default: sentence-transformers/all-MiniLM-L6-v2)
  --top    how many matches to show (default: 5)";

struct Options {
    file: PathBuf,
    queries: Vec<String>,
    model: PathBuf,
    top: usize,
}

/// `None` asks for help.
fn options() -> Result<Option<Options>, lexopt::Error> {
    let (mut file, mut queries, mut model, mut top) = (None, Vec::new(), DEFAULT_MODEL.into(), 5);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("model") => model = parser.value()?.into(),
            Long("top") => top = parser.value()?.parse()?,
            Short('h') | Long("help") => return Ok(None),
            Value(path) if file.is_none() => file = Some(path.into()),
            Value(query) => queries.push(query.string()?),
            _ => return Err(argument.unexpected()),
        }
    }
    Ok(Some(Options { file: file.ok_or("FILE is missing")?, queries, model, top }))
}

fn search(options: &Options) -> Result<()> {
    let lines = read_lines(&options.file)?;
    ensure!(!lines.is_empty(), "{} has no sentences; put one on each line", options.file.display());
    ensure!(options.queries.iter().all(|query| !query.trim().is_empty()), "a query is blank");

    let gpu = Gpu::auto()?;
    let mut model = Model::load(&gpu, &Files::find(&options.model)?)?;

    let progress = Progress::new("embedding", lines.len() as u64);
    let sentences: Vec<_> = lines.iter().map(|(_, sentence)| sentence.as_str()).collect();
    let embeddings = model.embed_all(&sentences, |count| progress.advance(count as u64))?;
    drop(progress);

    let mut answer = |query: &str| -> Result<()> {
        let matches = best_matches(&gpu, &embeddings, model.embed_query(query)?, options.top)?;
        let mut out = io::stdout().lock();
        writeln!(out, "{query}")?;
        for Match { row, score } in matches {
            let (number, sentence) = &lines[row];
            writeln!(out, "{score:7.3}  line {number}: {sentence}")?;
        }
        Ok(())
    };
    if !options.queries.is_empty() {
        return options.queries.iter().try_for_each(|query| answer(query));
    }
    if io::stdin().is_terminal() {
        eprintln!("Type a query on each line.");
    }
    io::stdin().lines().try_for_each(|line| match line.context("cannot read a query")?.trim() {
        "" => Ok(()),
        query => answer(query),
    })
}

fn main() -> ExitCode {
    let options = match options() {
        Ok(Some(options)) => options,
        Ok(None) => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    // A reader such as `head` may leave once it has seen enough.
    let is_unread = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match search(&options) {
        Err(error) if !error.downcast_ref().is_some_and(is_unread) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
