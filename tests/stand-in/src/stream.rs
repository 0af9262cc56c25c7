use crate::exports;
use crate::state::{CURRENT, INVALID_HANDLE, NOT_READY};

exports! {
    in_context fn cuStreamCreateWithPriority(state, stream: *mut usize, flags: u32, priority: i32) {
        state.streams_made += 1;
        *stream = state.streams_made;
        state.live_streams.insert(*stream);
        state.blocking_streams.extend((flags == 0).then_some(*stream));
        state.stream_homes.insert(*stream, (CURRENT.get(), priority));
        state.note(format_args!("s{} flags={flags} priority={priority}", *stream));
    }
    in_context fn cuStreamDestroy_v2(state, stream: usize) {
        state.capturing_streams.remove(&stream);
        state.note_stream(stream)?;
        state.live_streams.remove(&stream);
    }
    in_context fn cuStreamGetCtx(state, stream: usize, context: *mut usize) {
        *context = state.stream_homes.get(&stream).map_or(CURRENT.get(), |home| home.0);
    }
    in_context fn cuStreamGetPriority(state, stream: usize, priority: *mut i32) {
        *priority = state.stream_homes.get(&stream).map_or(0, |home| home.1);
    }
    in_context fn cuStreamSynchronize(state, stream: usize) {
        state.note_stream(stream)?;
        state.finish(|other| other == stream);
    }
    in_context fn cuStreamQuery(state, stream: usize) {
        state.note_stream(stream)?;
        if state.busy_streams.contains(&stream) {
            return Err(NOT_READY);
        }
    }
    in_context fn cuStreamWaitEvent(state, stream: usize, event: usize, flags: u32) {
        state.queue_on(stream)?;
        state.note(format_args!("e{event}"));
    }
    in_context fn cuEventCreate(state, event: *mut usize, flags: u32) {
        state.events_made += 1;
        *event = state.events_made;
        state.live_events.insert(*event, None);
    }
    in_context fn cuEventRecord(state, event: usize, stream: usize) {
        state.note_stream(stream)?;
        state.note(format_args!("e{event}"));
        *state.live_events.get_mut(&event).ok_or(INVALID_HANDLE)? = Some(stream);
        state.event_times.insert(event, state.clock);
    }
    in_context fn cuEventDestroy_v2(state, event: usize) {
        state.note(format_args!("e{event}"));
        state.live_events.remove(&event).ok_or(INVALID_HANDLE)?;
    }
    in_context fn cuEventSynchronize(state, event: usize) {
        state.note(format_args!("e{event}"));
        let ends = *state.live_events.get(&event).ok_or(INVALID_HANDLE)?;
        state.finish(|stream| Some(stream) == ends);
    }
    in_context fn cuEventQuery(state, event: usize) { Err(NOT_READY)? }
    in_context fn cuEventElapsedTime(state, milliseconds: *mut f32, start: usize, end: usize) {
        let time = |event| (event + state.event_times.get(&event).unwrap_or(&0)) as f32;
        *milliseconds = time(end) - time(start);
    }
}
