import {Box} from 'ink';
import type {ReactElement} from 'react';
import {Border, paneName} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {style} from '../../tui/text/style.js';
import type {App} from '../state/app.js';
import type {OverlayPage} from '../state/overlay.js';
import {Beside} from './beside.js';
import {Chat} from './chat.js';
import {diffRows} from './diff.js';
import {Header} from './header.js';
import type {Layout} from './layout.js';
import {Sidebar} from './sidebar.js';

function PageView({page, layout}: {readonly page: OverlayPage; readonly layout: Layout}): ReactElement {
	const {columns, bodyHeight} = layout;
	const height = Math.max(0, bodyHeight - 2);
	if (page.diff) return <Rows rows={diffRows(page.diff, columns, height)} width={columns} height={bodyHeight} />;
	const border = new Border(columns, true);
	const rows = [
		border.top(paneName(page.title, true)),
		...border.sides(page.viewport.window(columns - 4, height), height),
		border.bottom(page.viewport.hasMoreBelow ? style.yellow(' ↓ more below ') : ''),
	];
	return <Rows rows={rows} width={columns} height={bodyHeight} />;
}

/** The whole screen. It draws the state that it is given, and holds none. */
export function Console({app, layout}: {readonly app: App; readonly layout: Layout}): ReactElement {
	const {columns, banner, bodyHeight, footer} = layout;
	const {page} = app.focus;
	const chatX = layout.chat?.x ?? 0;
	const beside = (isHere: (x: number) => boolean) =>
		layout.beside
			?.filter(({x}) => isHere(x))
			.map(column => <Beside key={column.x} app={app} column={column} height={bodyHeight} />);
	return (
		<Box flexDirection="column" width={columns}>
			<Header app={app} width={columns} />
			<Rows rows={banner} width={columns} />
			<Box height={bodyHeight} flexShrink={0}>
				{page && <PageView page={page} layout={layout} />}
				<Sidebar app={app} layout={layout} />
				{beside(x => x < chatX)}
				<Chat app={app} layout={layout} />
				{beside(x => x > chatX)}
			</Box>
			<Rows rows={footer.rows} width={columns} />
		</Box>
	);
}
