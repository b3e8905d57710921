//! The SD-450 sound chip and sample playback.
