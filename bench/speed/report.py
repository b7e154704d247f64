"""The figures in words."""

from collections.abc import Mapping

from bench.results import percent
from bench.speed.result import Checked, Comparison, Flown, Ingested, Read, Size
from bench.speed.stopwatch import Timing

FLAT = 1.5


def _time(timing: Timing) -> str:
    if timing.over_limit:
        return f"OVER THE LIMIT of {timing.over_limit:g} s"
    if timing.p50_ms is None:
        return f"FAILED: {timing.error}"
    return f"{timing.p50_ms:10,.2f} ms" + (f"  {timing.peak_mb} MB" if timing.peak_mb else "")


def timing_line(name: str, timing: Timing) -> str:
    return f"  {name:<28}{_time(timing)}"


def _listed(figures: Mapping[str, object]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {figure}" for name, figure in figures.items())


def ingest_lines(row: Ingested) -> str:
    by_purpose = {name: f"{n:g} of {size:,}" for name, (n, size) in row.requests_and_chars_per_doc_by_prompt.items()}
    return (
        f"\nNotes {row.documents}, {row.mode}: {row.docs_per_second:g} a second (load {row.load_average})\n"
        f"  a note: {row.words_per_doc} words, {row.llm_requests_per_doc:g} requests, "
        f"{row.prompt_tokens_per_doc:,} prompt tokens, {row.embedder_requests_per_doc:g} requests to embed\n"
        f"  requests and characters: {_listed(by_purpose)}\n"
        f"  processor ms: {_listed(row.processor_ms_per_doc)}; peak MB: {_listed(row.peak_mb)}\n"
        f"  audit: {_listed(row.audit.model_dump())}"
    )


def read_lines(row: Read) -> str:
    def line(name: str, timing: Checked) -> str:
        return f"{timing_line(name, timing)}  {timing.correct} of {timing.samples} right"

    return (
        f"\nReads at {row.facts:,} facts (load {row.hybrid.load_average})\n{line('one entity at a date', row.entity)}\n"
        f"{line('the same with its quotes', row.entity_with_quotes)}\n{line('hybrid search with a date', row.hybrid)}\n"
        f"  recall@10 against exact search {percent(row.recall_at_10)}, of the vectors alone "
        f"{percent(row.vector_recall_at_10)}; {row.not_valid_at_the_date} hits did not hold at the date"
    )


def flight_lines(row: Flown) -> str:
    return (
        f"\nRequests in flight, at {row.reply_seconds:g} s a reply and a setting of {row.setting}\n"
        f"  at most {row.most_in_flight_across_documents} across notes, and {row.most_in_flight_across_chunks} "
        f"in one upload, whose {row.upload_requests} requests took {row.upload_seconds:.1f} s\n"
        f"  a note elsewhere: {row.note_alone_seconds:.1f} s alone, {row.note_beside_upload_seconds:.1f} s beside it\n"
        f"  a question in chat: {row.chat_alone_seconds:.1f} s alone, {row.chat_beside_upload_seconds:.1f} s beside it"
        + ("" if row.upload_outlasted_them else "\n  THE UPLOAD ENDED FIRST, so they may have waited for it")
    )


def size_lines(size: Size) -> str:
    lines = [f"  {size.facts:,} facts in {size.database_bytes / 2**20:,.0f} MB"]
    if size.statements_a_second:
        lines.append(f"  bulk import: {size.statements_a_second:,.0f} statements a second")
    if size.web_peak_mb:
        lines.append(f"  peak memory of the web process: {size.web_peak_mb} MB")
    if size.tasks_peak_mb:
        lines.append(f"  peak memory of the process that ran the tasks: {size.tasks_peak_mb} MB")
    entity, bare = (size.operations.get(name) for name in ("api.entity", "api.bare"))
    if entity and bare and entity.p50_ms and bare.p50_ms:
        lines.append(f"  an entity over HTTP costs {entity.p50_ms / bare.p50_ms:.2f} times a bare authenticated view")
    return "\n".join(lines)


def slowdown(sizes: dict[int, Size]) -> dict[str, float]:
    """Of the reads and single writes that ran at both ends, the worst first. Over the limit counts as the limit."""
    if len(sizes) < 2:
        return {}
    small, large = sizes[min(sizes)].operations, sizes[max(sizes)].operations
    ratios = {
        name: round(after / before, 2)
        for name, timing in large.items()
        if timing.is_flat and name in small and (before := small[name].p50_ms)
        if (after := 1000 * timing.over_limit if timing.over_limit else timing.p50_ms)
    }
    return dict(sorted(ratios.items(), key=lambda item: -item[1]))


def slowdown_lines(ratios: dict[str, float]) -> str:
    steep = {name: ratio for name, ratio in ratios.items() if ratio > FLAT}
    heading = f"\nFrom the smallest size to the largest, {len(steep)} of {len(ratios)} reads and single writes"
    lines = [f"{heading} slow by more than {FLAT}x", *(f"  {name:<28}{ratio:6.1f}x" for name, ratio in steep.items())]
    return "\n".join(lines) if ratios else ""


def peer_lines(comparisons: list[Comparison]) -> str:
    lines = [
        f"  {each.work:<76}{each.ours:>10,g}{each.peer:>10,g}" + (f"{each.ratio:8.1f}x" if each.ratio else "")
        for each in comparisons
    ]
    heading = f"\n{'Against the peer':<78}{'ours':>10}{'peer':>10}{'better':>9}"
    return "\n".join([heading, *lines]) if lines else "\nThe peer's file has no row of the same size as one of these."
