<?php
// `seed`. With WORK set, `change` edits 3 pages, adds 1, deletes 1 and adds a comment to a discussion page.
require getenv('KIT') . '/kit.php';
define('DOKU_INC', getenv('WORK') . '/root/usr/share/dokuwiki/');
define('NOSESSION', true);
$_SERVER += ['HTTP_HOST' => '127.0.0.1', 'SERVER_PORT' => getenv('PORT')];
require DOKU_INC . 'inc/init.php';

function id_of(int $n): string { return cleanID('village:' . title($n)); }
function save(string $id, string $text): string {
    saveWikiText($id, $text, 'Notes');
    return "/doku.php?id=$id";
}
function append(string $id, string $key): string { return save($id, rawWiki($id) . "\n\n" . prose($key, 1) . ' ' . token($key)); }

if ($argv[1] === 'change') {
    foreach ([3, 27, 58] as $n) echo 'changed ', append(id_of($n), "edit$n"), "\n";
    echo 'added ', save('village:late_news', "====== Late news ======\n" . prose('late', 9)), "\n";
    echo 'removed ', save(id_of(14), ''), "\n";
    echo 'commented ', append('talk:' . id_of(40), 'late comment'), "\n";
    exit;
}
$pages = [];
for ($n = 0; $n < 60; $n++) {
    $text = '====== ' . title($n) . " ======\n" . prose("a$n", 8) . ' It is near [[' . id_of(($n + 1) % 60) . ']] and [[' . id_of(($n * 7 + 3) % 60) . ']].';
    $pages[] = ['path' => save(id_of($n), $n % 4 ? $text : "$text\n\n[[talk:" . id_of($n) . '|Discussion]]')];
    if ($n % 4 === 0) $pages[] = ['path' => save('talk:' . id_of($n), "====== A question ======\n" . prose("talk$n", 5))];
}
$list = implode('', array_map(fn($n) => '  * [[' . id_of($n) . "]]\n", range(0, 59, 5)));
$pages[] = ['path' => save('start', "====== Village wiki ======\n" . prose('main', 4) . "\n$list")];
// For five days after an edit, DokuWiki marks a page noindex and nofollow.
foreach ($pages as $page) touch(wikiFN(explode('=', $page['path'])[1]), time() - 30 * 86400);
write_truth(['pages' => $pages]);
