import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {codeBlocks} from '../../../source/tui/markdown/code-blocks.js';
import {maxNesting} from '../../../source/tui/markdown/containers.js';
import {renderInline} from '../../../source/tui/markdown/inline.js';
import {colourCode} from '../../../source/tui/markdown/syntax.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {rowsOf, streamOf} from '../support.js';

const render = (text, width = 60) => rowsOf(streamOf([text]).blocks, width).map(plain);

beforeEach(() => void vi.stubEnv('NO_COLOR', ''));
afterEach(() => void vi.unstubAllEnvs());

test.each([
	['\n\n# Title\none\n\n\n**two**\n\n\n', ['Title', 'one', '', 'two']],
	['## Learn C# #', ['Learn C# #']],
	['*two words.* Note: *no more.*', ['two words. Note: no more.']],
	['1. a\n1. b\n   - [x] c\n   - [ ] d', ['1. a', '2. b', '   ◦ [x] c', '   ◦ [ ] d']],
	['- a\n\n* b\n- # of users\n- > 5 ms', ['• a', '', '• b', '• # of users', '• > 5 ms']],
	['> a\n>\n> 1. b\nc', ['│ a', '│', '│ 1. b', 'c']],
	['a\n\n---\nb', ['a', '', '─'.repeat(60), 'b']],
	['```js\nlet a = "<&>";\n```\n```\n*a*\n\nb\n```', ['js', '  let a = "<&>";', '  *a*', '  ', '  b']],
	['1. Run:\n   ```\nls *a*\n   ```\n2. ```\n   ```', ['1. Run:', '     ls *a*', '2. ']],
	['[bank.example](http://b.example "Bank")', ['bank.example (http://b.example "Bank")']],
	['[http://a.example](http://a.example) [a](docs/__a__.md)', ['http://a.example a (docs/__a__.md)']],
	['`` `a` `` `b`s', ['`a` bs']],
	['a | b\n-|-:\nx | 12 | more', ['a │         b', '──┼──────────', 'x │ 12 | more']],
	['|a|b|\n|-|-|\n|`x | y`|z|\n|x \\| y|`||`|', ['a     │ b', '──────┼───', 'x | y │ z', 'x | y │ ||']],
	['|a|b|\n|-|-|\n|x`|y`|\nafter', ['a  │ b', '───┼───', 'x` │ y`', 'after']],
	['|a|b|\n|-|-|\nx|y|\nRun `a | b` next', ['a │ b', '──┼──', 'x │ y', 'Run a | b next']],
	['|a|b|\n|-|-|\n|x<br>*y*<BR/>z|`<br>`|', ['a │ b', '──┼─────', 'x │ <br>', 'y │ ', 'z │ ']],
])('renders %j', (text, rows) => {
	expect(render(text)).toEqual(rows);
});

test.each([
	'Wait 3~5 days or 7~9 days, ~/a or ~b~, 3~~5 or 7~~9.',
	'left-pad@1.3.0 www.a.example <ann@a.example>',
	'C:\\work\\app\\.env \\\\host\\*.log \\(x\\) a\\_b \\',
	'pkg/__init__.py, __main__, _id to id_, _word_',
	'2*w*h, x**2 + y**2, (a+b)*(c+d)*(e), (*p)*(*q)',
	'长*宽*高，长**2+宽**2',
	'ls *log and foo.*',
	'*.test.* *test.* "*foo*" build/*_old* *[0-9]*',
	'**/node_modules/** src/**/*.ts **/a and b/**',
	'{"a":"***","b":"***"} u:***@h v:***@h (***) (***)',
	'f(*args, **kwargs) char** a, int** b /*c*/',
	'&#27;[2J &#x202e; &lt; &amp; ?a=1&copy;',
	'Vec<T> <br> <b>a</b> <!-- b -->',
	'int *p, *q; char* s',
	'f(int *p, Node* next)',
	'rm *tmp; rm core.* now',
	'Node *a; import java.util.*',
	'<div>\n  *a*\n</div>',
	'on[0](event.x) [a-z](b|c) [&](int x) ![cat](c.png)',
	'[a][b] [b]\n\n[b]: http://a.example',
	'x=`date` don`t or can`t',
	'https://a.example/*x*/__y__/~z~',
	'Title\n=====\nkind: A\n---\nkind: B',
	'2. a\n5. b\n9. c',
	'1. a\n1. b\n3. c',
	'007) a\n008) b',
	'404. a\n404. b',
	'01. a\n01. b',
	'- old\n+ new',
	'- old\n+new',
	'@@ -1,2 +1 @@\n- old\n kept',
	'/**\n * Adds.\n */',
	'* * * * * run\n- - -',
	'#\n#1 #!/bin/sh\n  # comment',
	'>>> 1\n>= 2\n> 0.5\n>out',
	'def f():\n    return 1\n\n    *a*',
	'x = a / b\n    ~~^~~\n    ~~~~^^\n**',
	'a | b\n-|-|-\n1 | 2',
])('shows %j as written', text => {
	expect(render(text)).toEqual(text.split('\n'));
});

const {bold, italic, strike} = style;

test.each([
	['**結論：**設定を変更します。', `${bold('結論：')}設定を変更します。`],
	['これは**「重要」**です', `これは${bold('「重要」')}です`],
	['**중요(필수)**합니다', `${bold('중요(필수)')}합니다`],
	['共**3**个，**共计**3个', `共${bold('3')}个，${bold('共计')}3个`],
	['ภาษา**ไทย**ดี', `ภาษา${bold('ไทย')}ดี`],
	['**Note:**text', `${bold('Note:')}text`],
	['**src/** and **/help**, **a**/**b**', `${bold('src/')} and ${bold('/help')}, ${bold('a')}/${bold('b')}`],
	['**Skip dist/** and **/tmp now**', bold('Skip dist/** and **/tmp now')],
	['(*so*), ~~not~~ ***this***.', `(${italic('so')}), ${strike('not')} ${bold(italic('this'))}.`],
	['**a *b***', bold(`a ${italic('b')}`)],
	['**1) Go**', bold('1) Go')],
	['_so_', italic('_so_')],
])('styles %j', (text, styled) => {
	expect(renderInline(text)).toBe(styled);
});

test('without colour, code keeps its backticks', () => {
	vi.stubEnv('NO_COLOR', '1');
	expect(render('run `a *b*`')).toEqual(['run `a *b*`']);
});

test('a list that stops repeating its number has its own numbers, however far down', () => {
	const text = `${'1. tied\n\n'.repeat(20)}21. last`;
	expect(render(text)).toEqual(text.split('\n'));
});

test('an item keeps its number in a narrow pane', () => {
	expect(render('1234. a', 6)).toEqual(['1234.', 'a']);
});

test('a table wraps its cells, then stacks', () => {
	const table = 'key | meaning\n-|-\nesc | goes back one pane';
	expect(render(table, 16)).toEqual(['key │ meaning', '────┼───────────', 'esc │ goes back', '    │ one pane']);
	expect(render(table, 13)).toEqual(['key: esc', 'meaning: goes', 'back one pane']);
});

test('colours only known languages', () => {
	expect(colourCode('return 1 < a', 'py')).toBe(`${style.magenta('return')} ${style.yellow('1')} < a`);
	expect(colourCode('return 1', 'constructor')).toBe('return 1');
});

test('leaves the markers that are nested too deep', () => {
	expect(render(`${'> '.repeat(maxNesting + 1)}a`)).toEqual([`${'│ '.repeat(maxNesting)}> a`]);
});

test('finds the source of each code block', () => {
	const text = '```make\na:\n\tb\n```\n\n- item\n  ````\n  ```\n  ````\n\n> ~~~\n> c\n\ntext\n\n    d\n\n```\nopen\n';
	expect(codeBlocks(text)).toEqual(['a:\n\tb', '```', 'c', 'd', 'open']);
	expect(codeBlocks('1. ```make\n   a:\n\tb\n   \tc\n   ```')).toEqual(['a:\n\tb\n\tc']);
	expect(codeBlocks(`\`\`\`\n${'x'.repeat(10_000)}`)).toEqual(['x'.repeat(10_000)]);
});
