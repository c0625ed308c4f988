<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Example Europe</title>
<language>en</language>
<item>
  <title>Alpine village votes to tune its cowbells</title>
  <link>https://example.com/europe/1</link>
  <pubDate>Wed, 01 Apr 2026 11:00:00 GMT</pubDate>
  <description><![CDATA[The herd will play in C major from June.]]></description>
</item>
<item>
  <title>Japanese gardeners replant a Lisbon roundabout</title>
  <link>https://example.com/europe/2</link>
  <pubDate>Wed, 01 Apr 2026 05:00:00 GMT</pubDate>
  <description><![CDATA[Six gardeners spent a month laying moss and gravel. Drivers are asked to circle slowly.]]></description>
</item>
<item>
  <title>Cheese fair names a surprise winner</title>
  <link>https://example.com/europe/3</link>
  <pubDate>Tue, 31 Mar 2026 16:00:00 GMT</pubDate>
  <description><![CDATA[A dairy from Hokkaido took first place with a cheese aged in a railway tunnel.]]></description>
</item>
<item>
  <title>Canal city trials a floating bicycle rack</title>
  <link>https://example.com/europe/4</link>
  <pubDate>Wed, 01 Apr 2026 09:00:00 GMT</pubDate>
  <description><![CDATA[It holds forty bicycles and rises with the tide.]]></description>
</item>
<item>
  <title>Choir tours Japan by local bus</title>
  <link>https://example.com/europe/5</link>
  <pubDate>Sat, 28 Mar 2026 12:00:00 GMT</pubDate>
  <description><![CDATA[The singers plan ninety stops and a concert at each terminus.]]></description>
</item>
</channel>
</rss>
