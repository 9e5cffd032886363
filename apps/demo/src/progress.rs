//! Progress on a terminal, for whatever takes over a second.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const STEPS: f64 = 1000.0;

pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// Shows a spinner and the time taken, or a bar once the work reports its share.
    pub(crate) fn during<T>(doing: &'static str, work: impl FnOnce(&Self) -> T) -> T {
        let bar = ProgressBar::hidden().with_message(doing).with_style(style("{spinner} {msg} {elapsed}"));
        let ((done, waiting), shown) = (channel::<()>(), bar.clone());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if waiting.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                    // This draws nothing unless standard error is a terminal.
                    shown.set_draw_target(ProgressDrawTarget::stderr());
                    while waiting.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                        shown.tick();
                    }
                    shown.finish_and_clear();
                }
            });
            let _done = done;
            work(&Self(bar))
        })
    }

    /// `share` is from 0 to 1.
    pub(crate) fn set(&self, share: f64) {
        if self.0.length().is_none() {
            self.0.set_length(STEPS as u64);
            self.0.set_style(style("{msg} {bar:40} {percent}%, {eta} left"));
        }
        self.0.set_position((share * STEPS) as u64);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner())
}
