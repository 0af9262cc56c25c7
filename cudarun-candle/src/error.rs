use cudarun::__private::adapter::error;
use cudarun::{Error, ErrorKind};

/// cudarun's error as candle's, for `map_err`. [`cause`] gives it back.
pub fn to_candle(error: Error) -> candle_core::Error {
    candle_core::Error::Cuda(Box::new(error))
}

/// The error of cudarun's that this one of candle's was made from, if there is one.
pub fn cause(error: &candle_core::Error) -> Option<&Error> {
    use candle_core::Error::{Context, Cuda, WithBacktrace, WithPath};
    match error {
        Cuda(cause) => cause.downcast_ref(),
        Context { inner, .. } | WithBacktrace { inner, .. } | WithPath { inner, .. } => {
            cause(inner)
        }
        _ => None,
    }
}

pub(crate) fn invalid(message: String) -> Error {
    error(ErrorKind::InvalidArgument, message)
}

pub(crate) fn unsupported(message: String) -> Error {
    error(ErrorKind::Unsupported, message)
}
