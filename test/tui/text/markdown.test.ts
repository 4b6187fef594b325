import {expect, test} from 'vitest';
import {codeBlocks} from '../../../source/tui/markdown/code-blocks.js';
import {MarkdownStream, maxNesting} from '../../../source/tui/markdown/stream.js';
import {colourCode} from '../../../source/tui/markdown/syntax.js';
import {plain, style} from '../../../source/tui/text/style.js';
import {rowsOf} from './support.js';

function render(text, width = 40) {
	const stream = new MarkdownStream();
	stream.append(text);
	return rowsOf(stream.blocks, width).map(plain);
}

test.each([
	['\n\n# Title\none\n**two**\n\n\n', ['Title', '', 'one', 'two']],
	['1. a\n1. b\n   - [x] c\n   - [ ] d', ['1. a', '2. b', '   ◦ [✓] c', '   ◦ [ ] d']],
	['- [x] a\n\n- b', ['• [✓] a', '', '• b']],
	['> a\n>\n> b', ['│ a', '│ ', '│ b']],
	['```js\nlet a = "<&>";\n```', ['js', '  let a = "<&>";']],
	['[bank.example](http://b.example)', ['bank.example (http://b.example)']],
	['<http://a.example> ![cat](c.png)', ['http://a.example image: cat (c.png)']],
	['<div>\n  *a*\n</div>', ['<div>', '  *a*', '</div>']],
	['&#27;[2J &#x202e; &lt; `&lt;`', ['&#27;[2J &#x202e; < &lt;']],
	['[warning]: unsafe', ['[warning]: unsafe']],
	['a | b\n-|-:\nx | 12 | more', ['a │         b', '──┼──────────', 'x │ 12 | more']],
])('renders %j', (text, rows) => {
	expect(render(text)).toEqual(rows);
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

test('says so when text is nested too deep to format', () => {
	expect(render(`${'>'.repeat(maxNesting)}a`, 80)).toEqual([`${'│ '.repeat(maxNesting)}a`]);
	const deeper = `${'>'.repeat(maxNesting + 1)}a`;
	expect(render(deeper, 80)).toEqual(['(nested more than 16 deep, so shown as plain text)', deeper]);
});

test('finds the source of each code block', () => {
	const text = '```make\na:\n\tb\n```\n\n- item\n  ````\n  ```\n  ````\n\n> ~~~\n> c\n\ntext\n\n    d\n\n```\nopen\n';
	expect(codeBlocks(text)).toEqual(['a:\n\tb', '```', 'c', 'd', 'open']);
	expect(codeBlocks(`\`\`\`\n${'x'.repeat(10_000)}`)).toEqual(['x'.repeat(10_000)]);
});
