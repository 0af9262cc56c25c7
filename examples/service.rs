//! A tokio service with 64 requests in flight over eight streams. One request makes its kernel panic,
//! and no other request notices.

use std::sync::Arc;

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};

const STREAMS: usize = 8;
const REQUESTS: usize = 64;
const KEYS: usize = 1000;
const BAD_REQUEST: usize = 21;

/// A key that is not in the table is a panic.
#[kernel]
fn look_up(table: &[f32], keys: &[u32], found: &mut [f32]) {
    for (i, out) in grid::each(found) {
        *out = table[keys[i] as usize];
    }
}

async fn serve(stream: Stream, table: Arc<Buffer<f32>>, keys: Vec<u32>) -> Result<Vec<f32>> {
    let mut found = stream.zeros(keys.len())?;
    look_up(stream.fitted(), &table, &stream.upload(&keys)?, &mut found)?;
    stream.download(&found).await
}

fn keys_of(request: usize) -> Vec<u32> {
    let mut keys: Vec<_> = (0..256).map(|index| ((request + index * 7) % KEYS) as u32).collect();
    if request == BAD_REQUEST {
        keys[100] = 5000;
    }
    keys
}

async fn run() -> Result<()> {
    let gpu = Gpu::auto()?;
    let roots: Vec<_> = (0..KEYS).map(|key| (key as f32).sqrt()).collect();
    let table = Arc::new(gpu.upload(&roots)?);
    let streams = (0..STREAMS).map(|_| gpu.stream()).collect::<Result<Vec<_>>>()?;

    let start = |request: usize| {
        tokio::spawn(serve(streams[request % STREAMS].clone(), table.clone(), keys_of(request)))
    };
    let (in_flight, mut served): (Vec<_>, _) = ((0..REQUESTS).map(start).collect(), 0);
    for (request, answer) in in_flight.into_iter().enumerate() {
        match answer.await.map_err(cudarun::Error::other)? {
            Ok(found) => {
                assert!(
                    found.into_iter().eq(keys_of(request).iter().map(|&key| roots[key as usize]))
                );
                served += 1;
            }
            Err(error) if error.kind() == ErrorKind::KernelPanic => {
                assert_eq!(request, BAD_REQUEST);
                println!("request {request}: {error}");
            }
            Err(error) => return Err(error),
        }
    }
    println!("served {served} of {REQUESTS} requests on {}", gpu.name());

    // The stream works as before.
    let found = serve(streams[BAD_REQUEST % STREAMS].clone(), table, vec![81]).await?;
    assert_eq!(found, [9.0]);
    Ok(())
}

fn main() -> Result<()> {
    tokio::runtime::Runtime::new().map_err(cudarun::Error::other)?.block_on(run())
}
