//! `upland bench`.

use std::io::Write;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde_json::{Value, json};
use upland_app::formats::{Column, check_writable, read_file, read_table, write_atomically};
use upland_app::mesh::Loading;
use upland_app::sim::Outcome;
use upland_app::{FrameReport, Pose, Studio};

use crate::arguments::{Bench, pose};
use crate::progress::Progress;

const COLUMNS: [Column; 5] = [
    Column::required(&["x"]),
    Column::required(&["y"]),
    Column::required(&["z"]),
    Column::required(&["yaw_deg", "yaw"]),
    Column::required(&["pitch_deg", "pitch"]),
];

/// Seconds of flight.
const LONGEST_FLIGHT: f64 = 86_400.0;

struct Timing {
    pose: Pose,
    report: FrameReport,
    wall: Duration,
    cpu: Duration,
}

fn timed(studio: &mut Studio, pose: Pose, loading: Loading) -> Outcome<Timing> {
    let (wall, cpu) = (Instant::now(), ProcessTime::try_now()?);
    studio.set_pose(pose)?;
    let report = studio.draw(loading)?;
    studio.renderer.finish();
    Ok(Timing { pose, report, wall: wall.elapsed(), cpu: cpu.try_elapsed()? })
}

/// The value that `share` of them do not pass.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 * share) as usize).min(values.len().saturating_sub(1))).copied()
}

/// A line of Linux's account of this process, in MiB.
fn memory(name: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse::<f64>().ok()?
            / 1024.0,
    )
}

pub(crate) fn run(bench: &Bench, launched: Instant) -> Outcome {
    let poses = read_table(&read_file(&bench.path)?, COLUMNS, |row| Ok(pose(row)))
        .map_err(|error| error.in_file(&bench.path))?;
    let first = *poses
        .first()
        .ok_or_else(|| format!("{}: it has no poses: add a row of x,y,z,yaw_deg,pitch_deg", bench.path.display()))?;
    let (world, mut studio) = crate::files::studio(&bench.world, bench.size)?;
    let inputs = [world.inputs(), std::slice::from_ref(&bench.path)].concat();
    bench.log.iter().try_for_each(|path| check_writable(path, &inputs))?;
    timed(&mut studio, first, Loading::Wait)?;
    let load = launched.elapsed();
    let (frames, mut figures) = Progress::during("Drawing", |progress| match bench.fly {
        Some(speed) => fly(&mut studio, &poses, speed, progress),
        None => hop(&mut studio, &poses, progress),
    })?;
    bench.log.iter().try_for_each(|path| write_atomically(path, &inputs, |out| write_log(&frames, out)))?;

    let milliseconds =
        |of: fn(&Timing) -> Duration, share| quantile(frames.iter().map(|frame| of(frame).as_secs_f64() * 1e3), share);
    let count = |of: fn(&FrameReport) -> usize, share| {
        quantile(frames.iter().map(|frame| of(&frame.report) as f64), share).map(|count| count as u64)
    };
    let common = json!({
        "load_s": load.as_secs_f64(),
        "frames": frames.len(),
        "frame_ms_median": milliseconds(|frame| frame.wall, 0.5),
        "frame_ms_p99": milliseconds(|frame| frame.wall, 0.99),
        "cpu_ms_per_frame": frames.iter().map(|frame| frame.cpu.as_secs_f64() * 1e3).sum::<f64>() / frames.len() as f64,
        "select_ms_median": milliseconds(|frame| frame.report.selecting, 0.5),
        "submit_ms_median": milliseconds(|frame| frame.report.submitting, 0.5),
        "peak_rss_mb": memory("VmHWM:"),
        "triangles_median": count(|report| report.triangles, 0.5),
        "draw_calls_median": count(|report| report.draw_calls, 0.5),
        "draw_calls_max": count(|report| report.draw_calls, 1.0),
        "device": studio.renderer.device(),
    });
    common.as_object().into_iter().flatten().for_each(|(key, value)| figures[key] = value.clone());
    let mut out = std::io::stdout().lock();
    if bench.json {
        return Ok(writeln!(out, "{figures:#}")?);
    }
    let shown = |value: &Value| {
        value.as_f64().filter(|_| value.is_f64()).map_or(value.to_string(), |number| format!("{number:.2}"))
    };
    Ok(figures
        .as_object()
        .into_iter()
        .flatten()
        .try_for_each(|(key, value)| writeln!(out, "{key:20}{}", shown(value)))?)
}

fn write_log(frames: &[Timing], out: &mut dyn Write) -> Outcome {
    writeln!(out, "x,y,z,yaw_deg,pitch_deg,frame_ms,cpu_ms,select_ms,submit_ms,triangles,draw_calls,complete")?;
    for Timing { pose, report, wall, cpu } in frames {
        let [x, y, z] = pose.position.into();
        write!(out, "{x:.3},{y:.3},{z:.3},{:.3},{:.3},", pose.yaw.to_degrees(), pose.pitch.to_degrees())?;
        for time in [*wall, *cpu, report.selecting, report.submitting] {
            write!(out, "{:.3},", time.as_secs_f64() * 1e3)?;
        }
        writeln!(out, "{},{},{}", report.triangles, report.draw_calls, u8::from(report.is_complete))?;
    }
    Ok(())
}

/// Each pose after a lead-in frame nearby, which loads what the window's workers would have loaded.
fn hop(studio: &mut Studio, poses: &[Pose], progress: &Progress) -> Outcome<(Vec<Timing>, Value)> {
    let (mut frames, mut jumps) = (Vec::new(), Vec::new());
    for &pose in poses {
        let (began, mut nearby) = (Instant::now(), pose);
        (nearby.position.x, nearby.yaw) = (pose.position.x - 0.25, pose.yaw - 2f64.to_radians());
        timed(studio, nearby, Loading::Wait)?;
        studio.prepare(Loading::Wait)?;
        jumps.push(began.elapsed().as_secs_f64() * 1e3);
        frames.push(timed(studio, pose, Loading::Wait)?);
        progress.set(frames.len() as f64 / poses.len() as f64);
    }
    Ok((frames, json!({ "jump_ms_median": quantile(jumps.into_iter(), 0.5) })))
}

/// Along straight lines from pose to pose, in real time.
fn fly(studio: &mut Studio, poses: &[Pose], speed: f64, progress: &Progress) -> Outcome<(Vec<Timing>, Value)> {
    let lengths: Vec<f64> = poses.windows(2).map(|leg| (leg[1].position - leg[0].position).norm()).collect();
    let (total, began) = (lengths.iter().sum::<f64>(), Instant::now());
    if !(total > 0.0 && total / speed <= LONGEST_FLIGHT) {
        return Err("a flight needs two poses apart, and may last at most a day: change the path or the speed".into());
    }
    let (mut frames, mut memories, mut start) = (Vec::new(), Vec::new(), 0.0);
    for (leg, length) in poses.windows(2).zip(lengths) {
        while let share @ ..1.0 = (began.elapsed().as_secs_f64() * speed - start) / length {
            let turn = (leg[1].yaw - leg[0].yaw + std::f64::consts::PI).rem_euclid(std::f64::consts::TAU)
                - std::f64::consts::PI;
            let (position, pitch) =
                (leg[0].position.lerp(&leg[1].position, share), leg[0].pitch + (leg[1].pitch - leg[0].pitch) * share);
            studio.scene.set_time(began.elapsed().as_secs_f64());
            frames.push(timed(studio, Pose::new(position, leg[0].yaw + turn * share, pitch), Loading::Stream)?);
            let done = (start + share * length) / total;
            memories.extend((done * 10.0 >= memories.len() as f64 + 0.5).then(|| memory("VmRSS:").map(f64::round)));
            progress.set(done);
        }
        start += length;
    }
    let complete = frames.iter().filter(|frame| frame.report.is_complete).count() as f64 / frames.len() as f64;
    Ok((frames, json!({ "rss_mb_by_tenth": memories, "complete_share": complete })))
}
