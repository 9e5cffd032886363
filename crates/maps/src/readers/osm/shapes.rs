//! Lines and regions from lists of nodes, some of which an extract may lack.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Member;
use crate::element::Shape;
use crate::geometry::{Region, length};

/// An open ring is closed if the gap is at most this share of its length. A half circle's is 0.64.
const WIDEST_GAP: f64 = 0.7;

/// A line breaks where a node is missing, and an outline goes straight on.
pub(super) fn of_way(nodes: &[i64], point: impl Fn(i64) -> Option<DVec2>) -> Shape {
    let points: Vec<Option<DVec2>> = nodes.iter().map(|&node| point(node)).collect();
    let lines = points.split(Option::is_none).map(|run| run.iter().flatten().copied().collect::<Vec<_>>());
    let ring = closed(points.iter().flatten().copied().collect());
    Shape {
        lines: lines.filter(|line| line.len() > 1).collect(),
        regions: ring.map(|ring| Region::new(ring, Vec::new())).into_iter().collect(),
        is_incomplete: points.contains(&None),
        ..Shape::default()
    }
}

pub(super) fn of_multipolygon(
    members: &[Member],
    ways: &FxHashMap<i64, Vec<i64>>,
    point: impl Fn(i64) -> Option<DVec2>,
) -> Shape {
    let mut is_incomplete = members.iter().any(|member| !ways.contains_key(&member.way));
    let [outers, inners] = [false, true].map(|is_inner| {
        let mut ids: Vec<i64> = members.iter().filter(|it| it.is_inner == is_inner).map(|it| it.way).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut rings = Vec::new();
        for chain in chains(ids.iter().filter_map(|id| ways.get(id)).filter(|way| way.len() > 1).collect()) {
            let points: Vec<DVec2> = chain.iter().filter_map(|&node| point(node)).collect();
            is_incomplete |= points.len() < chain.len() || chain.first() != chain.last();
            rings.extend(closed(points));
        }
        rings
    });
    Shape { regions: Region::nested(outers, inners), is_incomplete, ..Shape::default() }
}

fn closed(points: Vec<DVec2>) -> Option<Vec<DVec2>> {
    (points.len() > 2 && points[0].distance(points[points.len() - 1]) <= WIDEST_GAP * length(&points)).then_some(points)
}

/// Joins ways that share an end, whichever way each runs, until they close or can go no farther.
fn chains(ways: Vec<&Vec<i64>>) -> Vec<Vec<i64>> {
    let mut by_end = FxHashMap::<i64, Vec<usize>>::default();
    for (at, way) in ways.iter().enumerate() {
        [way[0], way[way.len() - 1]].into_iter().for_each(|end| by_end.entry(end).or_default().push(at));
    }
    let mut is_used = vec![false; ways.len()];
    let mut chains = Vec::new();
    for first in 0..ways.len() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut chain = ways[first].clone();
        for _ in 0..2 {
            while let Some(&end) = chain.last().filter(|&&end| end != chain[0])
                && let Some(next) = by_end.get_mut(&end).and_then(Vec::pop)
            {
                match ways[next] {
                    _ if std::mem::replace(&mut is_used[next], true) => {}
                    way if way[0] == end => chain.extend(&way[1..]),
                    way => chain.extend(way.iter().rev().skip(1)),
                }
            }
            chain.reverse();
        }
        chains.push(chain);
    }
    chains
}
