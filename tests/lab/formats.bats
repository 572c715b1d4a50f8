#!/usr/bin/env bats
# The formats in their real consumers: promtool, a JUnit reader and a browser.
load ../helpers

# write NAME STATUS SUITE [OPTION...]: runs a suite, and keeps its reports as NAME.FORMAT for all tests.
write() {
    run "-$2" netsuite run "$ROOT/tests/data/report/$3.yaml" --launcher local --results "results-$1" "${@:4}" \
        --output "junit=$1.junit" --output "prometheus=$1.prom" --output "html=$1.html"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    write mixed 1 mixed --set "mark=$PWD/mark"
    write mixed 1 mixed --set "mark=$PWD/mark"
    write hostile 1 hostile
    write skipped 3 mixed --only disruptive
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# in_page PAGE [OPTION...] <<<SCRIPT: leaves what the script returns in $output. all(SELECTOR) lists elements,
# and texts(SELECTOR) what they say, with ids cut down to the test.
in_page() {
    run -0 "$ROOT/tests/lab/browser" "$1" "(async () => {
        const all = selector => [...document.querySelectorAll(selector)];
        const texts = selector => all(selector).map(each => each.textContent.replace('/tasks=1', ''));
        $(cat) })()" "${@:2}"
}

@test "promtool accepts the metrics, and no series repeats" {
    for file in mixed.prom hostile.prom skipped.prom; do
        promtool check metrics <"$file"
        [[ -z $(sed '/^#/d; s/ [^ ]*$//' "$file" | sort | uniq -d) ]]
    done
}

@test "a JUnit reader counts what netsuite counted" {
    run -0 /usr/bin/python3 -c 'import junitparser, sys
for path in sys.argv[1:]:
    report = junitparser.JUnitXml.fromfile(path)
    report.update_statistics()
    print(report.tests, report.failures, report.errors, report.skipped)' mixed.junit hostile.junit skipped.junit
    [[ $output == $'5 1 1 1\n2 1 1 0\n2 0 1 1' ]]
}

@test "the page draws curves and trends, filters its cases, and shows a failed log" {
    in_page mixed.html <<'SCRIPT'
        const seen = {verdict: texts('#verdict'), curves: texts('#curves figcaption'), dots: all('#curves .dot').length,
                      limit: all('#curves .limit')[0].getTotalLength(), trends: texts('#trends b'), logs: texts('#list pre'),
                      background: getComputedStyle(document.body).backgroundColor, all: texts('#list .id')};
        const filter = all('#filter')[0];
        filter.value = 'SWEEP';
        filter.dispatchEvent(new Event('input'));
        seen.typed = texts('#list .id');
        filter.value = '';
        all('button[value=error]')[0].click();
        seen.errors = texts('#list .id');
        all('#problems a')[0].click();
        seen.linked = texts('#list .id, #list td.bad');
        seen.hosts = ['n3', 'n5', 'g08', 'g8'].map(name => holdsHost('n[1-4,7],g[07-10]', name));
        return seen;
SCRIPT
    holds "$output" '.verdict == ["FAIL"] and .all == ["two-metrics", "crash", "sweep", "confirmed", "disruptive"]'
    holds "$output" '.curves == ["sweeplatency (us) by size"] and .dots == 4 and .limit > 200'
    holds "$output" '.trends[0] == "two-metrics" and any(.logs[]; . == "last words")'
    holds "$output" '.typed == ["sweep"] and .errors == ["crash"] and .linked == ["two-metrics", "miss"]'
    holds "$output" '.hosts == [true, false, true, false] and .background == "rgb(245, 246, 248)"'
}

@test "the verdict and the failures show without scripts, and in the dark" {
    in_page mixed.html --no-script --scheme dark <<<'return [document.body.innerText, getComputedStyle(document.body).backgroundColor]'
    contains "$output" 'rate 50 MB/s is 50% below the limit 100 MB/s'
    contains "$output" 'need scripts'
    holds "$output" '.[1] == "rgb(15, 18, 24)"'
}

@test "hostile names and logs are text in the page" {
    in_page hostile.html <<<'return [all("img, i:not([style]), [onerror], [onload]").length, all("script").length, texts("h1, #list .id, #list pre, figcaption")]'
    holds "$output" '.[:2] == [0, 2]'
    contains "$output" '=1+1 <img src=x onerror=alert(1)>'
    contains "$output" '</script><script>alert(2)</script> ]]> {{data}}'
    contains "$output" '</pre><!-- <img src=x onerror=alert(3)> \\x1b[31m \\x01 \\x00 \\xff'
    contains "$output" '@<b>\"m (+<i>\"u) by size'
}

@test "a long list comes a page at a time, and whole on paper" {
    cat >long.yaml <<SUITE
tests: [{name: many, command: [echo, \$size], sizes: [$(seq -s, 250)], metrics: {n: {regex: '(\d+)'}}}]
SUITE
    run -0 netsuite run long.yaml --launcher local --output html=long.html
    in_page long.html <<'SCRIPT'
        const first = all('#list details').length;
        dispatchEvent(new Event('beforeprint'));
        const printed = all('#list details').length;
        dispatchEvent(new Event('afterprint'));
        all('#cases .rest button')[0].click();
        const last = all('#list details').pop();
        last.firstChild.click();
        await new Promise(done => last.addEventListener('toggle', done));
        return [first, printed, all('#list details').length, texts('#list td.right')];
SCRIPT
    holds "$output" '. == [200, 250, 250, ["250"]]'
}
