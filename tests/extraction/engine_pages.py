"""A small model-written page in the markup of each known program.

In a post, N is its id, NAME its author, DAY and TIME its date, and TEXT and QUOTE its words.
Whatever says "Junk" is what the program adds. POSTS is where the posts stand in the page.
"""

from typing import NamedTuple


class Engine(NamedTuple):
    url: str
    page: str
    post: str
    thread: str | None = "7"
    """The id that the layout finds for the thread."""


BLOGS = {
    "wordpress": Engine(
        "/2019/walks/",
        '<link rel=stylesheet href="/wp-content/a.css"><body class="single single-post"><article class="hentry post"><h1>Walks</h1><span class="author vcard"><span class=screen-reader-text>Junk</span><a class=fn>stoat</a></span><time class=published datetime=2019-03-01>then</time><div class=entry-content><p>ARTICLE<div class=sharedaddy>Junk to share.</div></div></article><ol class=comment-list>POSTS<li class=pingback id=comment-9><p>Junk from another blog.</ol><div id=secondary><p>Junk in the sidebar.</div>',
        '<li class=comment id=comment-N><div class=comment-meta><b class=fn>NAME</b> says: <div class=comment-metadata><time datetime="DAY">then</time></div></div><div class=comment-content><blockquote>QUOTE</blockquote><p>TEXT</div><div class=reply>Junk</div></li>',
    ),
    "blogger": Engine(
        "/2019/03/walks.html",
        '<div class="widget Blog"><div class=date-outer><h2 class=date-header>Friday, 1 March 2019</h2><div class=post-outer><h3 class=post-title>Walks</h3><div class=post-body>ARTICLE</div><span class=post-author>Posted by <span class=fn>stoat</span></span><div id=comments><dl>POSTS</dl></div></div></div></div><div class=sidebar><p>Junk in the sidebar.</div>',
        "<dt class=comment-author id=cN>NAME said...<dd class=comment-body><blockquote>QUOTE</blockquote><p>TEXT<dd class=comment-footer><span class=comment-timestamp>DAY</span>",
    ),
    "drupal": Engine(
        "/node/7",
        '<body class=page-node><h1>Walks</h1><div class="node node-article"><div class=submitted>Submitted by <a class=username>stoat</a> on Fri, 01/03/2019 - 10:00</div><div class=field-name-body><p>ARTICLE</div><ul class=links><li>Junk</ul></div><div id=comments>POSTS</div>',
        "<div class=comment id=comment-N><div class=submitted>Submitted by <a class=username>NAME</a> on DAY</div><div class=content><blockquote>QUOTE</blockquote><p>TEXT<div class=user-signature>Junk</div></div></div>",
    ),
    "livejournal": Engine(
        "/7.html",
        "<article class=b-singlepost><h1 class=b-singlepost-title>Walks</h1><a class=i-ljuser-username>stoat</a><time>2019-03-01 10:00</time><div class=b-singlepost-body>ARTICLE</div></article>POSTS",
        "<div id=ljcmtN><span class=ljuser><a class=i-ljuser-username>NAME</a></span><time class=j-c-date datetime=DAY>then</time><div class=j-c-text><blockquote>QUOTE</blockquote>TEXT</div><a>Junk</a></div>",
    ),
    "ghost": Engine(
        "/walks/",
        '<body class=post-template><article class="article post"><h1>Walks</h1><h4 class=author-name>stoat</h4><time datetime=2019-03-01>then</time><section class=gh-content><p>ARTICLE<figure class=kg-bookmark-card>Junk of a linked page.</figure></section></article>',
        "",
    ),
    "dokuwiki": Engine(
        "/doku.php?id=walks",
        '<meta name=author content=stoat><meta name=date content=2019-03-01><div class="dokuwiki mode_show"><h1>Walks</h1><p>ARTICLE</p><div class=comment_list>POSTS</div></div>',
        '<div class=hentry><div class=comment_head><span class=author>NAME</span>, <abbr class=published title="DAYT10:00:00Z">then</abbr></div><div class=comment_body><blockquote>QUOTE</blockquote>TEXT</div></div>',
    ),
}

FORUMS = {
    "asgaros": Engine(
        "/forum/topic/7/",
        "<div id=af-wrapper><h1 class=main-title>Walks</h1>POSTS</div>",
        "<div class=post-element id=postid-N><div class=post-author><a class=profile-link>NAME</a></div><div class=forum-post-date>#1 · DAY</div><div class=post-message><div id=post-quote-container-N>Junk</div><blockquote><div class=quotetitle>Junk</div>QUOTE</blockquote><p>TEXT<div class=signature>Junk</div></div></div>",
    ),
    "bbpress": Engine(
        "/forums/topic/7/",
        "<div id=bbpress-forums><ul><li class=bbp-body>POSTS</ul></div>",
        "<div class=bbp-reply-header id=post-N><span class=bbp-reply-post-date>DAY</span></div><div class=reply><div class=bbp-reply-author><span class=bbp-author-name>NAME</span> Junk</div><div class=bbp-reply-content><blockquote>QUOTE</blockquote><p>TEXT<ul class=bbp-reply-revision-log><li>Junk</ul></div></div>",
    ),
    "discourse": Engine(
        "/t/walks/7",
        "<div id=main-outlet>POSTS</div>",
        '<div class="topic-body crawler-post" id=post_N><span class=creator><a><span itemprop=name>NAME</span></a> Junk</span><time class=post-time datetime=DAY>then</time><div class=post itemprop=text><aside class=quote><div class=title>Junk</div><blockquote>QUOTE</blockquote></aside><p>TEXT</p><aside class=onebox>Junk of a linked page.</aside></div></div>',
    ),
    "discuz": Engine(
        "/forum.php?mod=viewthread&tid=7",
        "<div id=postlist>POSTS</div>",
        "<table id=pidN><tr><td class=pls><div class=authi><a>NAME</a></div><td><em id=authorpostonN>发表于 DAY TIME</em><table><td class=t_f id=postmessage_N><i class=pstatus>Junk</i><div class=quote><blockquote>QUOTE</blockquote></div>TEXT</table></table>",
    ),
    "flarum": Engine(
        "/d/7-walks",
        "<div class=PostStream>POSTS</div>",
        "<div class=PostStream-item data-type=comment data-id=N><div class=PostUser><span class=username>NAME</span></div><div class=PostMeta><time datetime=DAY>then</time></div><div class=Post-body><blockquote>QUOTE</blockquote><p>TEXT</div><aside>Junk</aside></div>",
    ),
    "flaskbb": Engine(
        "/topic/7-walks",
        "<div class=topic-view>POSTS</div>",
        "<div class=post-row id=N><div class=author-name>NAME</div><div>Joined: <time datetime=2001-01-01>then</time></div><div class=post-meta><time datetime=DAY>then</time></div><div class=post-content><blockquote>QUOTE</blockquote><p>TEXT<div class=post-signature>Junk</div></div></div>",
    ),
    "fluxbb": Engine(
        "/viewtopic.php?id=7",
        "<div id=punviewtopic>POSTS</div>",
        '<div class=blockpost id=pN><h2><a>DAY TIME</a></h2><div class=postleft><dl><dt>NAME<dd>Registered: 2001-01-01</dl></div><div class=postmsg><div class=quotebox><cite>Junk</cite><blockquote>QUOTE</blockquote></div><p>TEXT<p class=postedit>Junk</div><div class="postsignature postmsg">Junk</div></div>',
    ),
    "hackernews": Engine(
        "/item?id=7",
        "<table id=hnmain>POSTS</table>",
        '<tr><td class=default><span class=comhead><a class=hnuser>NAME</a> <span class=age title="DAYT10:00:00"><a href="item?id=N">long ago</a></span></span><div class=comment><div class=commtext><p>&gt; QUOTE<p>TEXT</div><div class=reply>Junk</div></div>',
    ),
    "invision3": Engine(
        "/topic/7-walks/",
        "<body id=ipboard_body>POSTS",
        '<div class=post_block id=post_id_N><span class="author vcard">NAME</span><abbr class=published title="DAYT10:00:00+00:00">then</abbr><div class="post entry-content"><p class=citation>Junk</p><div class=blockquote>QUOTE</div>TEXT<p class=edit>Junk</div></div>',
    ),
    "invision4": Engine(
        "/topic/7-walks/",
        "<body class=ipsApp>POSTS",
        "<article class=cPost id=elComment_N><h3 class=cAuthorPane_author><a>NAME</a></h3><div class=ipsComment_meta><time datetime=DAY>then</time></div><div data-role=commentContent><blockquote class=ipsQuote><div class=ipsQuote_citation>Junk</div>QUOTE</blockquote><p>TEXT</p><span data-excludequote>Junk</span></div></article>",
    ),
    "khoros": Engine(
        "/t5/Outdoors/Walks/td-p/7",
        "<body id=lia-body>POSTS",
        '<div class=lia-quilt-forum-message><a class=lia-user-name-link>NAME</a><span class=DateTime>DAY TIME</span><a href="/t5/Outdoors/Walks/m-p/N#M3">Junk</a><div class=lia-message-body-content><blockquote>QUOTE</blockquote><p>TEXT<div class=UserSignature>Junk</div></div></div>',
    ),
    "kunena": Engine(
        "/forum/outdoors/7-walks",
        "<div id=kunena>POSTS</div>",
        '<div class=message><ul class=profilebox><li><a class=kwho-user>NAME</a><li>Junk</ul><small><span class=kdate title="DAY 10:00">2 weeks ago</span><a id=N>#1</a></small><div class=kmsg><blockquote>QUOTE</blockquote>TEXT</div></div>',
    ),
    "misago": Engine(
        "/t/walks/7/",
        "<div id=misago-container><ul class=posts-list>POSTS</ul></div>",
        '<li class=post id=post-N><a class=item-title>NAME</a><a class=posted-on title="posted DAY 10:00">7 days ago</a><div class=post-body><aside class=quote-block><div class=quote-heading>Junk</div>QUOTE</aside><p>TEXT</div>',
    ),
    "mybb": Engine(
        "/showthread.php?tid=7",
        "<div id=posts>POSTS</div>",
        "<div class=post id=post_N><div class=author_information><span class=largetext><a>NAME</a></span> Junk</div><span class=post_date>DAY, TIME</span><div class=post_body id=pid_N><blockquote><cite>Junk</cite>QUOTE</blockquote>TEXT</div><div class=signature>Junk</div></div>",
    ),
    "mylittleforum": Engine(
        "/index.php?mode=thread&id=7",
        "<main id=content>POSTS</main>",
        "<article class=thread-posting id=pN><p class=author><span class=author-name>NAME</span>, <time datetime=DAY>then</time></p><div class=body><blockquote>QUOTE</blockquote><p>TEXT</div><div class=signature>Junk</div></article>",
    ),
    "nodebb": Engine(
        "/topic/7/walks",
        "<body class=page-topic><ul component=topic>POSTS</ul>",
        '<li component=post data-pid=N data-username=NAME><meta itemprop=datePublished content=DAY><span class=avatar>J</span><div component="post/content"><blockquote>QUOTE</blockquote><p>TEXT</div><a>Junk</a>',
    ),
    "osqa": Engine(
        "/questions/7/walks",
        "<table id=question-table><td><div class=question-body></div></table>POSTS",
        "<div class=answer><div class=post-score id=post-N-score>4</div><div class=answer-body><blockquote>QUOTE</blockquote><p>TEXT</div><div class=post-update-info-user><p>answered <strong>DAY</strong><p><a>NAME ♦</a> Junk</div></div>",
    ),
    "phorum": Engine(
        "/read.php?3,7",
        "<div id=phorum>POSTS</div>",
        '<div class=message><div class=generic><table><td><div class=message-author><a>NAME</a></div><small><a href="/read.php?3,7,N#msg-N">Walks</a> DAY TIME</small></table></div><div class=message-body><blockquote>QUOTE</blockquote>TEXT<div class=message-options>Junk</div></div></div>',
    ),
    "phpbb2": Engine(
        "/viewtopic.php?t=7",
        "<table class=forumline>POSTS</table>",
        '<tr><td><span class=name><a name=N></a><b>NAME</b></span><span class=postdetails>Joined: 15 Nov 2001</span><td><table><tr><td><a href="viewtopic.php?p=N#N"></a><span class=postdetails>Posted: DAY TIME Post subject: Junk</span><tr><td><span class=postbody></span><table><tr><td><b>Junk wrote:</b><tr><td class=quote>QUOTE</table><span class=postbody>TEXT<br>_________________<br>Junk</span></table>',
    ),
    "phpbb3": Engine(
        "/viewtopic.php?f=2&t=7",
        "<body id=phpbb>POSTS",
        "<div class=post id=pN><div class=postbody><h3>Junk</h3><p class=author>by <strong><a class=username>NAME</a></strong> » DAY TIME</p><div class=content><blockquote><div><cite>Junk</cite>QUOTE</div></blockquote>TEXT<div class=codebox><p>Code: Select all Junk</p></div></div><div class=signature>Junk</div></div></div>",
    ),
    "phpbb3_subsilver": Engine(
        "/viewtopic.php?f=2&t=7",
        "<div id=wrapcentre>POSTS</div>",
        "<table class=tablebg><tr><td><a name=pN></a><b class=postauthor>NAME</b><td class=gensmall><div>Post subject: Junk</div><div>Posted: DAY TIME</div><tr><td>Joined: 1 May 2001<td><div class=postbody><div class=quotetitle>Junk</div><div class=quotecontent>QUOTE</div>TEXT</div><span class=postbody>Junk</span></table>",
    ),
    "proboards": Engine(
        "/thread/7/walks",
        '<div class="container posts"><table>POSTS</table></div>',
        '<tr class="item post" id=post-N><td><div class=mini-profile><a class=user-link>NAME</a> Junk</div><td><span class=date><abbr class=time title="DAY 10:00">then</abbr></span><div class=message><div class=quote><div class=quote_header>Junk</div>QUOTE</div>TEXT</div>',
    ),
    "question2answer": Engine(
        "/7/walks",
        "<div class=qa-main>POSTS</div>",
        "<div class=qa-a-list-item id=aN><div class=qa-a-item-content><blockquote>QUOTE</blockquote>TEXT</div><span class=qa-a-item-when-data><time datetime=DAY>then</time></span> by <span class=qa-a-item-who-data>NAME</span> (20 Junk)</div>",
    ),
    "reddit": Engine(
        "/r/outdoors/comments/7/walks/",
        "<body class=comments-page><div id=siteTable></div><div class=commentarea>POSTS</div><div class=side><div class=usertext-body>Junk</div></div>",
        '<div class="thing comment" data-fullname=t1_N><div class=entry><p class=tagline><a class=author>NAME</a> <time datetime=DAY>then</time></p><div class=usertext-body><blockquote>QUOTE</blockquote><p>TEXT</div></div></div>',
    ),
    "reddit_new": Engine(
        "/r/outdoors/comments/7/walks/",
        "<div id=comment-tree>POSTS</div>",
        "<shreddit-comment author=NAME thingid=t1_N><div>Junk <time datetime=DAY>then</time></div><div class=md slot=comment><blockquote>QUOTE</blockquote><p>TEXT</div></shreddit-comment>",
    ),
    "simplepress": Engine(
        "/forum/outdoors/walks/",
        "<div id=spMainContainer>POSTS</div>",
        "<div class=spTopicPostSection id=postN><div class=spPostUserDate>DAY</div><div class=spPostUserName>NAME</div><div>Junk</div><div class=spPostContent><blockquote>QUOTE</blockquote><p>TEXT</div></div>",
        None,
    ),
    "smf": Engine(
        "/index.php?topic=7.0",
        "<form id=quickModForm>POSTS</form>",
        "<div class=post_wrapper><div class=poster><h4><a>NAME</a></h4></div><div class=keyinfo><div class=smalltext>« <strong>Reply #16 on:</strong> DAY, TIME »</div></div><div class=post><div class=inner id=msg_N><div class=quoteheader>Junk</div><blockquote>QUOTE</blockquote>TEXT</div></div><div class=signature>Junk</div></div>",
    ),
    "stackexchange": Engine(
        "/questions/7/walks",
        "<div id=mainbar><div id=answers>POSTS</div></div>",
        '<div class=answer data-answerid=N><div class=js-post-body><blockquote>QUOTE</blockquote><p>TEXT</div><div><div class=post-signature>edited <span class=relativetime title="2020-01-01 10:00:00Z">then</span><div class=user-details><a href="/users/1">Junk</a></div></div><div class=post-signature>answered <span class=relativetime title="DAY 10:00:00Z">then</span><div class=user-details><a href="/users/2">NAME</a> 120</div></div></div></div>',
    ),
    "vanilla": Engine(
        "/discussion/7/walks",
        "<ul class=MessageList>POSTS</ul>",
        "<li class=ItemComment id=Comment_N><span class=Author><a class=Username>NAME</a></span><span class=DateCreated><time datetime=DAY>then</time></span><div class=Message><blockquote><div class=QuoteAuthor>Junk</div>QUOTE</blockquote>TEXT</div><div class=Signature>Junk</div>",
    ),
    "vbulletin3": Engine(
        "/showthread.php?t=7",
        "<div id=posts>POSTS</div>",
        '<table class=tborder id=postN><tr><td class=thead>DAY, TIME<tr><td><a class=bigusername>NAME</a><td><div id=post_message_N><div style="margin:20px"><div class=smallfont>Junk:</div><table><td class=alt2><div>Junk by <strong>vole</strong></div><div>QUOTE</div></table></div>TEXT</div><div>Junk</div></table><div class=vbmenu_popup><a href="member.php?u=1">View Public Profile</a></div>',
    ),
    "vbulletin4": Engine(
        "/showthread.php?7-Walks",
        "<div id=postlist class=postlist><ol>POSTS</ol></div>",
        "<li class=postbitlegacy id=post_N><span class=postdate><span class=date>DAY, TIME</span></span><div class=username_container><a class=username>NAME</a></div><div id=post_message_N><blockquote class=postcontent><div class=bbcode_quote><div class=bbcode_postedby>Junk</div>QUOTE</div>TEXT</blockquote></div><blockquote class=signature>Junk</blockquote>",
    ),
    "vbulletin5": Engine(
        "/forum/outdoors/7-walks",
        "<ul>POSTS</ul>",
        '<li class="b-post js-post" data-node-id=N><div class=b-userinfo><div class=author><strong>NAME</strong></div>Junk</div><div class=b-post__timestamp><time datetime=DAY>then</time></div><div class=js-post__content-text><div class=bbcode_quote><div class=bbcode_postedby>Junk</div>QUOTE</div>TEXT</div>',
    ),
    "woltlab": Engine(
        "/index.php?thread/7-walks/",
        "POSTS",
        "<article class=wbbPost data-post-id=N><meta itemprop=datePublished content=DAY><div class=messageAuthor><a class=username>NAME</a></div><div class=messageText><blockquote class=quoteBox><div class=quoteBoxTitle>Junk</div>QUOTE</blockquote><p>TEXT</div><div class=messageSignature>Junk</div></article>",
    ),
    "wpforo": Engine(
        "/community/outdoors/walks/",
        "<div id=wpforo-wrap>POSTS</div>",
        "<div class=post-wrap id=post-N><div class=author-name><a>NAME</a></div><div class=wpforo-post-content><blockquote><div class=wpforo-post-quote-author>Junk</div>QUOTE</blockquote><p>TEXT</div><div class=wpforo-post-content-bottom><div class=cbleft>Posted : DAY TIME</div></div></div>",
        None,
    ),
    "xenforo1": Engine(
        "/index.php?threads/walks.7/page-2",
        "<ol id=messageList class=messageList>POSTS</ol>",
        '<li class=message id=post-N data-author=NAME><blockquote class=messageText><div class=bbCodeQuote><div class=attribution>Junk</div><blockquote>QUOTE<div class=quoteExpand>Junk</div></blockquote></div>TEXT</blockquote><div class=signature>Junk</div><a class=datePermalink><span class=DateTime title="DAY at 10:00">DAY</span></a>',
    ),
    "xenforo2": Engine(
        "/index.php?threads/walks.7/",
        "<div class=p-body-pageContent>POSTS</div>",
        '<article class="message js-post" data-author=NAME data-content=post-N><span class=avatar>J</span><time class=u-dt datetime=DAY>then</time><article class=message-body><div class=bbWrapper><blockquote><div class=bbCodeBlock-title>Junk</div>QUOTE</blockquote>TEXT<div class=bbCodeBlock--unfurl>Junk of a linked page.</div></div></article><aside class=message-signature><div class=bbWrapper>Junk</div></aside></article>',
    ),
}

MAIL_ARCHIVES = {
    "pipermail": '<h1>[list] Walks</h1><b>NAME</b> <a href="mailto:list@example.org">a at example.org</a><br><i>Wed Mar 13 10:08:00 CET 2019</i><ul><li>Previous message: <a href="1.html">[list] Walks</a><li><a href="thread.html#2">[ thread ]</a></ul><hr><pre>TEXT</pre><hr><a href="/info">Junk about the list</a>',
    "mhonarc": '<a href="maillist.html#2">Junk</a><h1>Re: Walks</h1><hr><ul><li><em>From</em>: NAME &lt;a@example.org&gt;<li><em>Date</em>: Wed, 13 Mar 2019 10:08:00 +0100<li><em>In-reply-to</em>: &lt;<a href="1.html">1@example.org</a>&gt;</ul><hr><pre>TEXT</pre><hr><ul><li>Junk</ul>',
}
